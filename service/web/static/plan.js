// The feed that each pond is expected to need in the coming week.

import { describe, get, pondPath } from "./api.js";
import { h, patch } from "./dom.js";
import { hint } from "./form.js";
import { locale, t } from "./text.js";
import { MINUTE } from "./time.js";

const DAYS = 7;
/** The plan is worked out from every pond's history, and changes only with meals and records. */
const RELOAD_MS = 5 * MINUTE;
const RETRY_MS = 10_000;

/**
 * As fine as a tank needs, and as short as seven columns on a phone need.
 * @param {number} kg
 * @param {boolean} useGrouping
 */
const figure = (kg, useGrouping = true) =>
  kg.toLocaleString(locale(), { maximumFractionDigits: kg < 1 ? 2 : kg < 100 ? 1 : 0, useGrouping });

/** @param {string} day The farm's date, which no zone may shift. */
function dayHeading(day) {
  /** @param {Intl.DateTimeFormatOptions} options */
  const part = (options) => new Date(day).toLocaleDateString(locale(), { ...options, timeZone: "UTC" });
  return h("th", { scope: "col" }, part({ weekday: "short" }), h("small", {}, part({ day: "numeric" })));
}

/** @param {FeedTotal} total */
const range = ({ low_kg, high_kg }) => t("plan.range", { low: figure(low_kg), high: figure(high_kg) });

/**
 * The name has a line of its own, which leaves a phone's whole width to the days.
 * @param {Child} name
 * @param {number[]} days
 * @param {FeedTotal} total
 */
const rowGroup = (name, days, total) => {
  const sum = h("span", {}, `${figure(total.total_kg)} kg `, h("small", {}, range(total)));
  const cells = days.map((kg) => h("td", {}, figure(kg, false)));
  return h(
    "tbody",
    {},
    h("tr", {}, h("th", { scope: "rowgroup", colspan: String(days.length) }, h("div", {}, name, sum))),
    h("tr", {}, cells),
  );
};

/** @param {Plan} plan */
function planTable(plan) {
  const fed = plan.ponds.filter((pond) => pond.total_kg > 0);
  const unfed = plan.ponds.filter((pond) => pond.total_kg === 0).map((pond) => pond.name);
  return [
    h("p", { class: "headline" }, h("strong", {}, `${figure(plan.total_kg)} kg`), range(plan)),
    hint(t("plan.about")),
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, plan.days.map(dayHeading))),
      rowGroup(h("span", {}, t("plan.farm")), plan.day_totals_kg, plan),
      fed.map((pond) => rowGroup(h("a", { href: `#/${pondPath(pond.pond)}` }, pond.name), pond.feed_kg, pond)),
    ),
    unfed.length > 0 && hint(t("plan.none", { ponds: unfed.join(", ") })),
  ];
}

/** @returns {Page} */
export function planPage() {
  const content = h("div", {}, hint(t("plan.loading")));
  let dueAt = 0;

  async function loadPlan() {
    dueAt = Date.now() + RELOAD_MS;
    try {
      patch(content, planTable(await get(`plan?days=${DAYS}`)));
    } catch (error) {
      dueAt = Date.now() + RETRY_MS;
      patch(content, h("p", { class: "problem" }, describe(error)));
    }
  }

  return {
    element: h("section", { class: "panel plan" }, h("h1", {}, t("plan.title")), content),
    load() {
      if (Date.now() >= dueAt) void loadPlan();
      return get("overview"); // Alarms have to show here too, however long the plan takes.
    },
  };
}
