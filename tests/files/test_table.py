import pytest

from fewlabel import read_table

CLEAN = "id,dx,α,b\n007,é,1.5,2000\n008,é|白,-2,3\n009,,0.25,4\n010,c,1,5\n"  # noqa: RUF001


def read(tmp_path, text, saved_as="utf-8", **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode(saved_as))
    return read_table(path, **{"target": "dx", "id_column": "id", **options})


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        (CLEAN, {"saved_as": "utf-8-sig"}),
        (CLEAN, {"saved_as": "utf-16"}),
        ("\ufeff" + CLEAN, {"saved_as": "utf-16-be"}),
        (CLEAN, {"saved_as": "gbk", "encoding": "gbk"}),
        (CLEAN, {"saved_as": "utf-16", "encoding": "utf-16"}),
        (CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace("\n", "\r\n").replace(",", "\t"), {"saved_as": "utf-16"}),
        (CLEAN, {"saved_as": "utf-32", "encoding": "utf-32"}),
        ("\ufeff" + CLEAN, {"saved_as": "utf-32-le", "encoding": "UTF-32LE"}),
        (f"```csv\n{CLEAN}```\n", {}),
        (CLEAN.rstrip(), {}),
        (CLEAN.replace(",", ";"), {}),
        (CLEAN.replace("009,", "009,?"), {}),
        ("Study 4,,,\nExported today,,,\n,,,\n" + CLEAN, {}),
        (CLEAN.replace("1.5", "15E-1"), {}),
        (CLEAN.replace("\n", "\r"), {}),
        (CLEAN.replace(",", "\t"), {}),
        (CLEAN.replace(",", " , "), {}),
        (CLEAN.replace(",", ";").replace(".", ","), {}),
        (CLEAN.replace(",", ";").replace(".", ",").replace("2000", "2.000"), {"decimal": ","}),
        (CLEAN.replace("2000", '"2,000.0"'), {}),
        (CLEAN.replace("2000", '"2,000"'), {"decimal": "."}),
        (CLEAN.replace("2000", "2\xa0000"), {}),
        (CLEAN.replace("-2", "\N{MINUS SIGN}2"), {}),
        ("Study 4, dx and genes\n\n" + CLEAN, {}),
        ("sep=,\n" + CLEAN, {}),
        (CLEAN.replace("\n", ",,\n,,,,,\n"), {}),
        (CLEAN.replace("id,dx", "ID,Dx"), {}),
        (CLEAN.replace("id,dx", ",dx"), {"id_column": None}),
        (CLEAN.replace("009,", "009,NA"), {}),
        (CLEAN.replace("009,", "009,-1.0"), {}),
        (CLEAN.replace("009,", "009,unknown"), {"unlabeled": "unknown"}),
        (CLEAN.replace("é|", "e\N{COMBINING ACUTE ACCENT} | "), {}),
        (CLEAN.replace("|", " or "), {"separator": " or "}),
        (CLEAN.replace("\n", ",note\n"), {"drop": ["note"]}),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, text, options):
    table = read(tmp_path, text, **options)
    assert table.X.to_numpy().tolist() == [[1.5, 2000], [-2, 3], [0.25, 4], [1, 5]]
    assert table.y.tolist() == [{"é"}, {"é", "白"}, None, {"c"}]
    assert table.ids == ["007", "008", "009", "010"]
    assert list(table.X) == ["\N{GREEK SMALL LETTER ALPHA}", "b"]


def test_class_numbers_saved_as_decimals_are_one_class(tmp_path):
    table = read(tmp_path, "id,x,dx\na,1,1\nb,2,1.0\nc,3,+1\nd,4,2.0|1\ne,5,\n")
    assert table.y.tolist() == [{"1"}, {"1"}, {"1"}, {"1", "2"}, None]


def test_minus_one_can_be_a_class(tmp_path):
    text = "id,dx,x\na,-1,1\nb,1,2\nc,?,3\n"
    with pytest.raises(ValueError, match=r"pass `unlabeled='\?'`"):
        read(tmp_path, text)
    assert read(tmp_path, text, unlabeled="?").y.tolist() == [{"-1"}, {"1"}, None]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "is empty"),
        ("dx\na\n", {}, "No column is named .id."),
        ("id,dx,x\n", {}, "no rows"),
        ("id,dx\n1,a\n", {}, "no columns left"),
        (CLEAN, {"saved_as": "utf-16-le"}, "`encoding='utf-16-le'`"),
        (CLEAN.replace("\N{GREEK SMALL LETTER ALPHA}", "a"), {"saved_as": "gbk"}, "not utf-8 text"),
        (CLEAN, {"encoding": "klingon"}, "not an encoding"),
        (CLEAN, {"target": "dxx"}, "Did you mean 'dx'"),
        (CLEAN, {"id_column": "patient"}, "The columns are 'id', 'dx'"),
        (CLEAN, {"id_column": "dx"}, "both `target` and `id_column`"),
        (CLEAN, {"drop": ["bb"]}, "No column is named 'bb'"),
        (CLEAN.replace(",b", ",dx"), {}, "2 columns are named 'dx'"),
        (CLEAN.replace("0.25", "low"), {}, "holds 'low' on line 4"),
        (CLEAN.replace("0.25", "1_02"), {}, "holds '1_02' on line 4"),
        (
            CLEAN.replace("0.25", '"0,25"'),
            {},
            "mixes decimal marks: '1.5' on line 2, and '0,25' on line 4",
        ),
        ("id;dx;x\na;a;950\nb;b;1.250\n", {}, "'1.250' on line 3 may hold a decimal mark"),
        ("id;dx;x\na;a;950\nb;b;1,250\n", {}, "'1,250' on line 3 may hold a decimal mark"),
        (CLEAN.replace("0.25", "inf"), {}, "has infinity on line 4"),
        (CLEAN.replace("010,c", "010,#REF!"), {}, "line 5 is #REF!. Mend its formula"),
        (CLEAN.replace("010,c", "010,é."), {}, "differ only in how they are typed"),
        ("id,dx,x\na,01,1\nb,1,2\n", {}, "'01' on line 2 and '1' on line 3 differ only in how"),
        ("id,dx\nr1,7,a\nr2,8,b\n", {}, "row names, which R leaves out"),
        (CLEAN + "Source: our clinic\n", {}, "Line 6 of .* has 1 cell,"),
        (CLEAN, {"sheet": "one"}, "takes no `sheet`"),
        (CLEAN, {"separator": ""}, "`separator` must not be empty"),
        (CLEAN, {"decimal": ";"}, "`decimal` must be"),
        (CLEAN, {"drop": ["id,b"]}, "each name by itself"),
        ("5,1,a\n3,2,b\n", {"target": "3", "id_column": None}, "pass `header=False`"),
        ("a:b:c\n1:2:3\n", {}, "has no columns. Separate them"),
        (CLEAN.replace("b\n", "b\n,,mg/l,10^9/L\n"), {}, "If line 2 holds units or a second"),
        (CLEAN.replace("b\n", "b\nmg,kg\n"), {}, "has 2 cells.* If it holds units"),
        (CLEAN, {"saved_as": "utf-32"}, "`encoding='utf-32'`"),
        ('id,x,dx\na,1,"u\nb,2,"v, w"\n', {}, "A quote opens on line 2"),
        ('id, x, dx\n"a, 1, u\nb", 2, v\n', {}, "A quote opens on line 2"),
        (CLEAN.replace("0.25", "0,25"), {}, "Line 4 of .* has 5 cells"),
        (CLEAN.replace("0.25,", ""), {}, "Line 4 of .* has 3 cells"),
        (CLEAN.replace("2000", '"2,000"'), {}, "'2,000' on line 2 may hold a decimal mark"),
        (CLEAN.replace("010,c", "010,É"), {}, "differ only in case"),
        (CLEAN.replace("白", "?"), {}, "line 3 mixes classes with a blank"),
        ("id;dx;x\na;a;1.250\nb;b;6,5\n", {}, "'1.250' on line 2 may hold a decimal mark"),
        ("id\tdx\tx\tz\na\ta\t7\t6,5\nb\tb\t1.250\t1\n", {}, "'1.250' on line 3 may hold"),
        ("id,x,z,dx\na,1,2,1\nb,6,1\n", {}, "Line 3 of .* has 3 cells"),
        ('id,x,dx\na,1,"u\nb,2,v\nc,3,v\n', {}, "A quote opens on line 2"),
        ('id,x,dx\n"a,1,u\nb",2,v\nc,3,v\n', {}, "A quote opens on line 2"),
        (CLEAN.replace("α", ""), {}, "Column number 3 has no name"),  # noqa: RUF001
    ],
)
def test_doubtful_files_name_their_cause(tmp_path, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, text, **options)


def test_the_labels_are_optional_and_kept_as_given(tmp_path):
    assert read(tmp_path, CLEAN.replace("|", " | ")).given == ["é", "é | 白", "", "c"]
    table = read(tmp_path, CLEAN, target=None, drop="dx")
    assert (table.y, table.given, table.X.shape) == (None, None, (4, 2))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN, {"id_column": None}, "'id' looks like an id"),
        (CLEAN + "Total,,0.75,2012\n", {}, "Line 6 looks like totals"),
        ("id,dx,b,b\n1,a,1,2\n", {}, r"repeated: 'b'.* 'b \(2\)'"),
        (CLEAN.replace("é|白", "é/c"), {}, "'é/c' is read as a class of its own"),
        (CLEAN.replace("009,", "009,unknown"), {}, "'unknown' is read as a class"),
        (CLEAN + "011,c,,\n", {}, "Line 6 has no feature's value"),
        (CLEAN.replace("010", "007"), {}, "Some ids are repeated: '007'"),
    ],
)
def test_likely_mistakes_get_a_warning(tmp_path, text, options, message):
    with pytest.warns(UserWarning, match=message):
        read(tmp_path, text, **options)
