export default function ({ data, parentElement, setTriggerValue }) {
  const [frame, under, over, svg, line, slider, finish] = [
    ".frame", ".under", ".over", "svg", "polyline", "input", "button",
  ].map((selector) => parentElement.querySelector(selector));
  frame.style.maxWidth = `${(27 * data.width) / data.height}rem`;
  svg.setAttribute("viewBox", `0 0 ${data.width} ${data.height}`);
  under.alt = data.alt;
  if (under.src !== data.src) frame.points = [];
  under.src = data.src;

  over.hidden = slider.hidden = !data.over;
  if (data.over) {
    over.src = data.over;
    slider.oninput = () => frame.style.setProperty("--wipe", `${slider.value}%`);
    return;
  }

  const draw = () => {
    const placed = frame.points.map(([x, y]) => [x * data.width, y * data.height]);
    line.setAttribute("points", placed.join(" "));
    const dots = placed.map(([x, y]) => {
      const dot = document.createElementNS(svg.namespaceURI, "circle");
      Object.entries({ cx: x, cy: y, r: data.width / 110 }).forEach(([name, value]) => dot.setAttribute(name, value));
      return dot;
    });
    svg.replaceChildren(line, ...dots);
    finish.hidden = data.count !== null;
    finish.disabled = placed.length < 3;
  };
  const send = () => {
    setTriggerValue("points", frame.points);
    frame.points = [];
    draw();
  };
  under.style.cursor = data.count === 0 ? "not-allowed" : "crosshair";
  under.onclick = (event) => {
    if (data.count === 0) return;
    const box = under.getBoundingClientRect();
    frame.points.push([(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height]);
    frame.points.length === data.count ? send() : draw();
  };
  finish.onclick = send;
  draw();
}
