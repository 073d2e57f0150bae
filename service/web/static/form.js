// Fields, and the dialog that every action uses.

import { describe } from "./api.js";
import { button, h } from "./dom.js";
import { guardAllTaps } from "./tap_guard.js";
import { t } from "./text.js";
import { fromWall, toWall } from "./time.js";

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {boolean} optional
 */
const labelled = (label, control, optional = false) =>
  h("label", { class: "field" }, h("span", {}, label, optional && h("small", {}, ` ${t("form.optional")}`)), control);

/**
 * @param {string} name
 * @param {string} label
 * @param {{value?: string, optional?: boolean, type?: string, autocomplete?: string}} options
 */
export const textField = (name, label, { value, optional = false, type = "text", autocomplete = "off" } = {}) =>
  labelled(
    label,
    h("input", { name, type, value, autocomplete, autocapitalize: "off", required: !optional }),
    optional,
  );

/**
 * Not type="number": browsers drop a typed comma from those, which turns 4,5 into 45.
 * @param {string} name
 * @param {string} label
 * @param {{value?: number, optional?: boolean}} options
 */
export function numberField(name, label, { value, optional = false } = {}) {
  const attributes = { name, value: value?.toString(), inputmode: "decimal", autocomplete: "off", required: !optional };
  return labelled(label, h("input", attributes), optional);
}

/**
 * In the farm's zone.
 * @param {string} name
 * @param {string} label
 * @param {string} [time]
 */
export const timeField = (name, label, time) =>
  labelled(label, h("input", { name, type: "datetime-local", value: time && wallText(time) }));

/** @param {string} time */
export const wallText = (time) => new Date(toWall(Date.parse(time))).toISOString().slice(0, 16);

/**
 * @param {string} name
 * @param {string} label
 * @param {[value: string, label: string][]} choices
 * @param {string} [chosen]
 */
export function choiceField(name, label, choices, chosen) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return labelled(label, h("select", { name }, options));
}

/**
 * @param {string} name
 * @param {string} label
 * @param {boolean} checked
 */
export const tickField = (name, label, checked) =>
  h("label", { class: "tick" }, h("input", { name, type: "checkbox", checked }), label);

/** @param {string} text */
export const hint = (text) => h("p", { class: "muted" }, text);

/** What was entered. A field left empty reads as undefined. */
export class Answers {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.data = new FormData(form);
  }

  /** @param {string} name */
  text(name) {
    return String(this.data.get(name) ?? "").trim() || undefined;
  }

  /** @param {string} name */
  number(name) {
    const typed = this.text(name);
    if (typed === undefined) return undefined;
    // A comma before three digits may mark thousands or decimals, so that one is refused.
    const plain = typed
      .normalize("NFKC")
      .replace("。", ".")
      .replace(/,(\d\d?)$/, ".$1");
    if (!/^-?(\d+\.?\d*|\.\d+)$/.test(plain)) throw new Error(t("form.not_a_number", { text: typed }));
    return Number(plain);
  }

  /** @param {string} name */
  time(name) {
    const typed = this.text(name);
    return typed && new Date(fromWall(Date.parse(`${typed}Z`))).toISOString();
  }
}

/**
 * A form that shows whatever `submit` throws, and keeps what was typed.
 * @param {Child} fields
 * @param {string} verb
 * @param {(answers: Answers) => Promise<unknown>} submit
 * @param {Child} [otherButtons]
 */
export function form(fields, verb, submit, otherButtons) {
  const problem = h("p", { class: "problem", role: "alert" });
  const send = h("button", { class: "primary" }, verb);
  const element = h("form", {}, fields, problem, h("div", { class: "buttons" }, otherButtons, send));
  element.onsubmit = async (event) => {
    event.preventDefault();
    send.disabled = true;
    problem.textContent = "";
    try {
      await submit(new Answers(element));
    } catch (error) {
      problem.textContent = describe(error);
    }
    send.disabled = false;
  };
  return element;
}

/**
 * @param {string} title
 * @param {(close: () => void) => Child} content
 */
export function openSheet(title, content) {
  const dialog = h("dialog", { "aria-label": title });
  const close = () => {
    dialog.close();
    guardAllTaps();
  };
  dialog.onclose = () => dialog.remove();
  dialog.append(h("div", {}, h("h2", {}, title), content(close)));
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} title
 * @param {Child} fields
 * @param {string} verb
 * @param {(answers: Answers) => Promise<unknown>} submit The dialog closes unless this throws.
 */
export function ask(title, fields, verb, submit) {
  openSheet(title, (close) =>
    form(fields, verb, (answers) => submit(answers).then(close), button(t("form.cancel"), close)),
  );
}
