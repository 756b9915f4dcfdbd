"""Takes the tables and columns of pandas, Polars, Arrow and AnnData to one form.

None of the last three is imported: whoever passes such an object has loaded its library.
"""

import sys
import warnings
from typing import Any

import narwhals.stable.v1 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.wording import listed

_TOO_WIDE = nw.Int128, nw.UInt128  # For NumPy.


def is_anndata(X: Any) -> bool:
    return isinstance(X, getattr(sys.modules.get("anndata"), "AnnData", ()))


def is_dask(X: Any) -> bool:
    return isinstance(X, getattr(sys.modules.get("dask.array"), "Array", ()))


def is_outside_memory(X: Any) -> bool:
    return isinstance(X, FileMatrix) or is_dask(X)


def as_pandas(data: Any) -> Any:
    """Return a table or column of Polars or Arrow as one of pandas, and all else as it is."""
    if type(data) in (np.ndarray, list):  # Asking narwhals takes as long as a small fit.
        return data
    if arrow := sys.modules.get("pyarrow"):
        if isinstance(data, arrow.Table | arrow.RecordBatch):
            return data.to_pandas()  # Which knows a stored index from a feature.
        if isinstance(data, arrow.Array | arrow.ChunkedArray):
            return data.to_pandas(integer_object_nulls=True)
    if isinstance(data, pd.DataFrame | pd.Series) or is_outside_memory(data):
        return data
    found = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(found, nw.LazyFrame):
        raise ValueError("A lazy table holds no values yet. Pass the result of its collect().")
    if isinstance(found, nw.DataFrame):
        return pd.DataFrame({column.name: _cells(column) for column in found.iter_columns()})
    return pd.Series(_cells(found)) if isinstance(found, nw.Series) else data


def _cells(column: Any) -> Any:
    """Polars' own ``to_pandas`` needs pyarrow, which its users may lack."""
    dtype = column.dtype
    is_whole = dtype.is_integer() or dtype == nw.Boolean
    if dtype.is_float() or (is_whole and not (column.null_count() or dtype in _TOO_WIDE)):
        return column.to_numpy()
    cells = pd.Series(column.to_list(), dtype=object)
    if dtype in (nw.Categorical, nw.Enum):
        return cells.astype("category")
    return cells.convert_dtypes() if is_whole else cells.infer_objects()


def unpacked(X: Any, may_stay_put: bool = False) -> tuple[Any, pd.DataFrame | None]:
    """Return a named table's cells, as a DataFrame or a sparse matrix, and its header.

    The header has the columns and no rows, for scikit-learn's record of names. An array has none.
    With ``may_stay_put``, an AnnData's cells are left in their file or their Dask array.
    """
    if isinstance(X, FileMatrix) and X.columns is not None:
        cells, names = X, pd.Index(X.columns)
    elif is_anndata(X):
        cells, names = _matrix_of(X, may_stay_put), X.var_names
        if names.has_duplicates:
            raise ValueError(
                f"The AnnData repeats {listed(list(names[names.duplicated()].unique()), 3)} in "
                "var_names. Call its var_names_make_unique() first."
            )
        if not (sparse.issparse(cells) or (may_stay_put and is_outside_memory(cells))):
            cells = pd.DataFrame(np.asarray(cells), X.obs_names, names, copy=False)
    elif isinstance(X, _backed_matrices()):
        raise ValueError("This is the X of a backed AnnData. Pass the AnnData itself.")
    elif isinstance(X := as_pandas(X), pd.DataFrame) and X.size:
        cells, names = _plain(X), X.columns
    else:
        return X, None
    return cells, pd.DataFrame(np.empty((0, len(names))), columns=names)


def row_index(X: Any) -> pd.Index | None:
    """Return the names that pandas or AnnData has for the rows."""
    if is_anndata(X):
        return X.obs_names
    return X.index if isinstance(X, pd.DataFrame) else None


def _backed_matrices() -> tuple[type, ...]:
    kinds = sys.modules.get("anndata.abc")
    return (kinds.CSRDataset, kinds.CSCDataset) if kinds else ()


def _matrix_of(adata: Any, may_stay_put: bool) -> Any:
    if adata.isbacked:
        if not may_stay_put:
            cause = (
                "only the default's fit and predict read from there. Pass adata.to_memory(), or "
                "for a selector's columns take adata[:, selector.get_support()].to_memory()"
            )
        elif adata.is_view:
            cause = "a slice cannot be read from there. Pass its to_memory(), or save it as a file"
        elif not adata.file.is_open:
            cause = "its file is closed. Open it again with backed='r'"
        elif "X" in adata.file and (on_disk := FileMatrix.of(adata.file["X"])):
            return on_disk
        else:
            cause = "not stored by rows. Pass adata.to_memory(), or save it with X in CSR format"
        raise ValueError(f"The AnnData is backed, so its X is on the disk, and {cause}.")
    if adata.X is None:
        raise ValueError("The AnnData has no X. Set it, as in adata.X = adata.layers['counts'].")
    return adata.X


def _plain(frame: pd.DataFrame) -> Any:
    """Return the cells without the types that are only another way to store a column."""
    dtypes = frame.dtypes.tolist()
    if all(_omits_zeros(dtype) for dtype in dtypes):
        return _sparse_matrix([column.array for _, column in frame.items()])
    stores = pd.SparseDtype, pd.ArrowDtype, pd.Float32Dtype
    if not any(isinstance(dtype, stores) or _is_foreign(dtype) for dtype in dtypes):
        return frame
    columns = {at: _plain_column(column) for at, (_, column) in enumerate(frame.items())}
    return pd.DataFrame(columns, frame.index).set_axis(frame.columns, axis=1)


def _is_foreign(dtype: Any) -> bool:
    """pandas cannot take rows from numbers in another machine's byte order."""
    return isinstance(dtype, np.dtype) and not dtype.isnative


def _omits_zeros(dtype: Any) -> bool:
    is_sparse = isinstance(dtype, pd.SparseDtype) and dtype.kind in "biuf"
    return is_sparse and dtype.fill_value is not pd.NA and dtype.fill_value == 0


def _sparse_matrix(columns: list[Any]) -> Any:
    values = np.concatenate([column.sp_values for column in columns])
    rows = np.concatenate([column.sp_index.indices for column in columns])
    starts = np.cumsum([0, *(column.npoints for column in columns)])
    return sparse.csc_matrix((values, rows, starts), (len(columns[0]), len(columns)))


def _plain_column(column: pd.Series) -> Any:
    if _is_foreign(column.dtype):
        return column.to_numpy().astype(column.dtype.newbyteorder())
    if isinstance(column.dtype, pd.SparseDtype):
        return np.asarray(column.array)
    if isinstance(column.dtype, pd.ArrowDtype):
        return sys.modules["pyarrow"].array(column.array).to_pandas().array
    if isinstance(column.dtype, pd.Float32Dtype):
        return column.to_numpy(np.float32, na_value=np.nan)
    return column.array


def warn_of_order(X: Any, **columns: Any) -> None:
    """Warn of each column, such as ``y=y``, whose index holds the ids of X in another order."""
    ids, home = (X.obs_names, "obs_names") if is_anndata(X) else (getattr(X, "index", 0), "index")
    for name, column in columns.items():
        index = getattr(column, "index", None)
        if not (isinstance(ids, pd.Index) and isinstance(index, pd.Index)) or ids.equals(index):
            continue
        if len(ids) == len(index) and set(ids) == set(index):
            warnings.warn(
                f"The index of {name} holds the ids of X in another order, but rows are matched by "
                f"position. To match them by id, pass {name}.loc[X.{home}]; if the positions are "
                f"right, pass {name}.to_numpy().",
                stacklevel=3,
            )
