const arrows = [...document.querySelectorAll(".arrow")];

// The boxes and arrows that are reached from a box, in one direction.
function reach(start, near, far) {
  const reached = new Set([start]);
  for (const node of reached) {
    for (const arrow of arrows) {
      if (arrow.dataset[near] === node) reached.add(arrow).add(arrow.dataset[far]);
    }
  }
  return reached;
}

document.querySelector("svg")?.addEventListener("click", (event) => {
  const chosen = event.target.closest(".node")?.dataset.node;
  const kept = new Set([...reach(chosen, "from", "to"), ...reach(chosen, "to", "from")]);
  for (const it of document.querySelectorAll(".node, .arrow")) {
    it.classList.toggle("faded", chosen !== undefined && !kept.has(it.dataset.node ?? it));
  }
});
