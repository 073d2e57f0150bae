// The last week's alerts, newest first, fetched a page at a time.

import { alertRow } from "./alerts.js";
import { describe, get, Refusal } from "./api.js";
import { button, h, patch } from "./dom.js";
import { hint } from "./form.js";
import { incidentsOf } from "./incidents.js";
import { guardTaps } from "./tap_guard.js";
import { t } from "./text.js";
import { announceChange } from "./visitor.js";

/** Each page is a search of the database, so only the newest is fetched at every poll. */
const OLDER_EVERY_MS = 10_000;

/** @returns {Page} */
export function alertLogPage() {
  const element = h("div", { class: "log" });
  let pagesWanted = 1;
  /** @type {AlertPage[]} */
  let pages = [];
  let fetchedAt = 0;
  let loads = 0;

  /** @param {AlertPage} newest */
  async function withOlder(newest) {
    const all = [newest];
    for (let last = newest; last.more && all.length < pagesWanted; all.push(last)) {
      last = await get(`alerts?after=${encodeURIComponent(last.alerts.at(-1)?.id ?? "")}`);
    }
    return all;
  }

  function showOlder() {
    pagesWanted = pages.length + 1;
    announceChange();
  }

  /** @param {Child[]} content */
  const draw = (...content) =>
    guardTaps(() => patch(element, h("section", { class: "panel" }, h("h1", {}, t("alerts.log")), content)));

  /** @param {boolean} changed */
  async function loadPages(changed) {
    const turn = ++loads;
    /** @type {AlertPage} */
    const newest = await get("alerts");
    const due = changed || pagesWanted === 1 || pages.length < pagesWanted || Date.now() - fetchedAt > OLDER_EVERY_MS;
    const fetched = due ? await withOlder(newest) : pages;
    if (turn !== loads) return newest;
    if (due) fetchedAt = Date.now();
    pages = fetched;
    const incidents = incidentsOf([newest, ...pages].flatMap((page) => [...page.alerts, ...page.first_alerts]));
    const rows = incidents.sort((a, b) => b.since - a.since).map((incident) => alertRow(incident, true));
    draw(
      rows.length > 0 ? h("ul", { class: "rows" }, rows) : hint(t("history.empty")),
      pages.at(-1)?.more && [hint(t("alerts.log_more", { n: rows.length })), button(t("history.more"), showOlder)],
    );
    return newest;
  }

  return {
    element,
    async load(changed) {
      try {
        return await loadPages(changed);
      } catch (error) {
        if (!(error instanceof Refusal) || error.status !== 503) throw error;
        draw(h("p", { class: "problem" }, describe(error)));
        return get("overview"); // A broken database must not hide a new alarm.
      }
    },
  };
}
