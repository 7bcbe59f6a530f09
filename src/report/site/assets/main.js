// Shows the view that the address names: #q=SEARCH, or #case=NAME&machine=MACHINE.
"use strict";

const main = document.getElementsByTagName("main")[0];
/** The case whose script is loading. Any other arrives too late to be shown. */
let awaitedCase = -1;

/**
 * Called by cases/N.js.
 * @param {CaseData} data
 */
function showCase(data) {
  if (data.index === awaitedCase) {
    awaitedCase = -1;
    main.append(...caseSections(data));
  }
}

/**
 * Loads a case with a script tag, because a page at file:// may not fetch.
 * @param {number} index
 */
function loadCase(index) {
  awaitedCase = index;
  const script = element("script", { src: `cases/${index}.js` });
  script.addEventListener("load", () => script.remove());
  script.addEventListener("error", () => {
    script.remove();
    if (awaitedCase === index) {
      main.append(element("p", { class: "card bad", role: "alert" }, `Cannot load cases/${index}.js.`));
    }
  });
  document.head.append(script);
}

function showView() {
  const view = currentView();
  const name = view.get("case");
  const one = casesNamed(name, view.get("machine"))[Number(view.get("n"))];
  awaitedCase = -1;
  PlotGroup.closeAll();
  document.title = one ? `${one.name} · Performance history` : "Performance history";
  if (one) {
    main.replaceChildren(caseHeader(one));
    loadCase(HISTORY.cases.indexOf(one));
  } else if (name !== null) {
    main.replaceChildren(element("header", {},
      element("h1", { tabindex: "-1" }, "No such case"),
      element("p", {}, `This history has no ${name} on ${view.get("machine") || "any machine"}. `,
        element("a", { href: "#" }, "See all cases"))));
  } else {
    main.replaceChildren(...overviewPage(view.get("q") || ""));
  }
}

addEventListener("hashchange", () => {
  showView();
  if (currentView().has("case")) {
    scrollTo(0, 0);
  }
  // The link that had the focus is gone.
  main.getElementsByTagName("h1")[0].focus({ preventScroll: true });
});
matchMedia("(prefers-color-scheme: dark)")
  .addEventListener("change", () => PlotGroup.open.forEach((group) => group.redraw()));
showView();
