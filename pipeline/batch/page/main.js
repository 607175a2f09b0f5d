$("search").addEventListener("input", () => changeView({search: $("search").value}));
for (const event of ["scroll", "resize"]) addEventListener(event, showRows, {passive: true});

addEventListener("hashchange", followAddress);
$("previous").addEventListener("click", () => stepTo(-1));
$("next").addEventListener("click", () => stepTo(1));
$("close").addEventListener("click", () => $("comparison").close());
$("comparison").addEventListener("keydown", ({key, altKey}) => {
  if (!altKey && (key === "ArrowLeft" || key === "ArrowRight")) stepTo(key === "ArrowLeft" ? -1 : 1);
});
// Its children fill it, so only a click on the backdrop has it for a target.
$("comparison").addEventListener("click", ({target}) => {
  if (target === $("comparison")) $("comparison").close();
});
$("comparison").addEventListener("close", () => {
  if (!$("comparison").open) history.replaceState(null, "", location.pathname + location.search);
});

showTotals();
// A browser may have put back what was typed before a reload.
changeView({order: view.order, search: $("search").value});
followAddress();
document.body.setAttribute("aria-busy", "false");
