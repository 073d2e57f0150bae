// The pond page's lists of what has happened.

import { alertRow } from "./alerts.js";
import { describe, get, pondPath } from "./api.js";
import { cropRow } from "./crops.js";
import { button, h, patch } from "./dom.js";
import { hint } from "./form.js";
import { incidentsOf } from "./incidents.js";
import { mealRow } from "./meals.js";
import { recordRow } from "./records.js";
import { t } from "./text.js";

const FIRST_ROWS = 10;
const MOST_ROWS = 1000;

/**
 * By the API's name for each list.
 * @type {Record<string, (pond: PondDetail, item: any) => HTMLElement>}
 */
const lists = {
  records: recordRow,
  meals: (_, meal) => mealRow(meal),
  alerts: (_, incident) => alertRow(incident, false),
  crops: cropRow,
};

export function historyPanel() {
  const element = h("section", { class: "panel history" });
  let view = { list: "records", limit: FIRST_ROWS };

  /** @param {PondDetail} pond */
  async function load(pond) {
    const asked = view;
    const { list, limit } = asked;
    /** @param {typeof view} next */
    const show = (next) => {
      view = next;
      return load(pond);
    };
    let content;
    try {
      const answer = await get(`${pondPath(pond.id)}/${list}?from=1970-01-01T00:00:00Z&limit=${limit}`);
      /** @type {unknown[]} */
      const items = list === "alerts" ? incidentsOf([...answer.alerts, ...answer.first_alerts]) : answer[list];
      const cutShort = answer.more ?? items.length === limit;
      const more = () => show({ list, limit: Math.min(limit * 4, MOST_ROWS) });
      content = [
        items.length === 0
          ? hint(t("history.empty"))
          : h(
              "ul",
              { class: "rows", "data-key": list },
              items.map((item) => lists[list](pond, item)),
            ),
        cutShort && (limit < MOST_ROWS ? button(t("history.more"), more) : hint(t("history.cut_short"))),
      ];
    } catch (error) {
      content = h("p", { class: "problem" }, describe(error));
    }
    if (asked !== view) return;
    const tabs = Object.keys(lists).map((name) =>
      h(
        "button",
        { "aria-pressed": String(name === list), onclick: () => show({ list: name, limit: FIRST_ROWS }) },
        t(`history.${name}`),
      ),
    );
    patch(element, h("div", { class: "segments" }, tabs), content);
  }

  return { element, load };
}
