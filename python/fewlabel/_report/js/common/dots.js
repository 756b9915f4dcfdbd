// Draws dots straight into pixels. A canvas takes far longer to draw 100,000 circles itself.

// Returns the pixels of a disc or ring around (0, 0), as x, y and the share that is covered.
function stampOf(outer, inner = -1) {
  const stamp = [];
  const reach = Math.ceil(outer);
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const distance = Math.hypot(x, y);
      const cover = Math.min(outer + 0.5 - distance, distance - inner + 0.5, 1);
      if (cover > 0.15) stamp.push(x, y, cover);
    }
  }
  return Float32Array.from(stamp);
}

function channelsOf(color) {
  return [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
}

// `view` turns a dot's place into pixels. `colorOf` gives its channels, or null to leave it out.
function drawDots(image, places, view, stamp, colorOf) {
  const { data, width, height } = image;
  for (let dot = 0; dot < places.length / 2; dot++) {
    const color = colorOf(dot);
    if (!color) continue;
    const middleX = Math.round(view.left + view.scale * places[2 * dot]);
    const middleY = Math.round(view.bottom - view.scale * places[2 * dot + 1]);
    if (middleX < -20 || middleY < -20 || middleX > width + 20 || middleY > height + 20) continue;
    for (let at = 0; at < stamp.length; at += 3) {
      const x = middleX + (stamp[at] | 0);
      const y = middleY + (stamp[at + 1] | 0);
      if (x < 0 || y < 0 || x >= width || y >= height) continue;
      const pixel = 4 * (y * width + x);
      const cover = stamp[at + 2];
      data[pixel] += cover * (color[0] - data[pixel]);
      data[pixel + 1] += cover * (color[1] - data[pixel + 1]);
      data[pixel + 2] += cover * (color[2] - data[pixel + 2]);
    }
  }
}
