// Strings and numbers in the reader's language.

/** @type {Record<string, string>} */
let strings = {};
export let language = "en";

/** @param {string} wanted "en" or "zh". */
export async function loadLanguage(wanted) {
  const code = wanted === "zh" ? "zh" : "en";
  strings = await (await fetch(`strings.${code}.json`)).json();
  language = code;
  document.documentElement.lang = locale();
}

export const locale = () => (language === "zh" ? "zh-Hans" : "en-GB");

/**
 * A string of any area, or nothing if there is none.
 * @param {string} key
 * @returns {string | undefined}
 */
export const lookup = (key) => strings[key];

/**
 * One of the dashboard's own strings, with each {name} filled in.
 * @param {string} key
 * @param {Record<string, string | number>} fields
 */
export const t = (key, fields = {}) =>
  (lookup(`web.${key}`) ?? key).replace(/\{(\w+)\}/g, (whole, name) => String(fields[name] ?? whole));

/**
 * A quantity or a level, to stand alone.
 * @param {string} name
 */
export function label(name) {
  const text = lookup(`common.${name}`) ?? name;
  return name === "ph" ? text : capitalised(text);
}

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * @param {number} value
 * @param {number} digits After the point.
 */
export const number = (value, digits = 0) =>
  value.toLocaleString(locale(), { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** @param {number} grams */
export const weight = (grams) =>
  grams >= 1000 ? `${number(grams / 1000, grams < 1e4 ? 2 : grams < 1e5 ? 1 : 0)} kg` : `${number(grams)} g`;

/**
 * The daemon's quantities by name, in the order shown.
 * @type {Record<string, Quantity>}
 */
export let quantities = {};

/** @param {Quantity[]} list */
export function useQuantities(list) {
  quantities = Object.fromEntries(list.map((quantity) => [quantity.name, quantity]));
}

/**
 * The names of those that have a property.
 * @param {"measured" | "slow"} property
 */
export const quantityNames = (property) => Object.keys(quantities).filter((name) => quantities[name][property]);

/**
 * For a form's field, where it matters how a test kit states its result: "Total ammonia mg/L as N".
 * @param {string} name
 */
export function labelWithUnit(name) {
  const { unit, basis } = quantities[name];
  return `${label(name)} ${basis ? t("unit.basis", { unit, basis }) : unit}`;
}

/**
 * Without its unit. Oxygen is rounded down, so that 2.96 never reads as a safe-looking 3.0.
 * @param {string} quantity
 * @param {number} value
 */
export const figure = (quantity, value) =>
  number(quantity === "do_mg_l" ? Math.floor(value * 10 + 1e-6) / 10 : value, quantities[quantity].digits);

/**
 * @param {string} quantity
 * @param {number} value
 */
export const amount = (quantity, value) => `${figure(quantity, value)} ${quantities[quantity].unit}`.trim();
