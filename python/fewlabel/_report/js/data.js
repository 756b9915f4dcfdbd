// Unpacks what payload.py wrote.

// A `row` is a position in the table. A `dot` is a position among the rows that the map shows.
async function loadData() {
  const { facts, arrays, ...plain } = JSON.parse(byId("payload").textContent);
  const data = { ...plain, ...(await unpacked(facts).json()) };
  for (const [name, values] of Object.entries(arrays)) data[name] = await unpackedArray(values);
  data.dotOf = new Int32Array(data.ids.length).fill(-1);
  for (const [dot, row] of data.rows.entries()) data.dotOf[row] = dot;
  return data;
}

function valuesAt(data, name, dot) {
  const width = data[name].length / data.rows.length;
  return [...data[name].subarray(dot * width, (dot + 1) * width)];
}

function firstOfEach(data, name) {
  const width = data[name].length / data.rows.length;
  return Float32Array.from(data.rows, (_, dot) => data[name][dot * width]);
}

function decoded(column, row) {
  return column.names[column.codes[row]];
}

function classColor(data, code) {
  return data.colors[code % data.colors.length];
}
