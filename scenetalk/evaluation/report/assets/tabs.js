function showTab() {
  document.body.dataset.tab = location.hash === "#dialogs" ? "dialogs" : "analysis";
  scrollTo(0, 0);
}
addEventListener("hashchange", showTab);
showTab();
