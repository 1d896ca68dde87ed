// What has been typed at the bench and not saved yet. It lives in the browser's storage, so a reload loses nothing.
import { named } from "./fields.js";
import { resultOf } from "./trial.js";
import { number, own, pointOf, setting } from "./values.js";

export const NOTE = ""; // the note's column; no parameter or metric has a blank name
const NOT_MEASURED = /^\s*([-–—]|n\/?a)\s*$/i;

export class Plate {
  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    this.key = `bayesopt plate ${study.id}`;
    this.typed = this.#stored();
  }

  /** By trial and column. @returns {Record<string, Record<string, string>>} */
  #stored() {
    return JSON.parse(localStorage.getItem(this.key) ?? "{}");
  }

  /** It starts from the storage, which another tab may have changed. @param {(typed: Plate["typed"]) => void} change */
  #update(change) {
    this.typed = this.#stored();
    change(this.typed);
    if (Object.keys(this.typed).length) localStorage.setItem(this.key, JSON.stringify(this.typed));
    else localStorage.removeItem(this.key);
  }

  /** @param {Trial} trial @param {string} column */
  text(trial, column) {
    return own(this.typed[trial.number] ?? {}, column) ?? setting(own(trial.params, column));
  }

  /** @param {{ trial: Trial, column: string, text: string }[]} cells */
  type(cells) {
    this.#update((typed) => {
      for (const { trial, column, text } of cells) {
        const row = named(Object.entries(typed[trial.number] ?? {}));
        row[column] = text;
        if (text === setting(own(trial.params, column))) delete row[column];
        typed[trial.number] = row;
        if (!Object.keys(row).length) delete typed[trial.number];
      }
    });
  }

  /** @param {string[]} numbers */
  clear(numbers) {
    this.#update((typed) => numbers.forEach((each) => delete typed[each]));
  }

  /** Takes back rows as `typed` had them. @param {Plate["typed"]} rows */
  restore(rows) {
    this.#update((typed) => Object.assign(typed, rows));
  }

  /** @param {Trial} trial */
  hasResult(trial) {
    return this.study.metrics.some((metric) => this.text(trial, metric).trim());
  }

  /** @param {Trial} trial */
  hasOtherSettings(trial) {
    return this.study.definition.parameters.some(
      ({ name }) => this.text(trial, name) !== setting(own(trial.params, name)),
    );
  }

  /** The row as TellMany takes it. A half-filled one is refused. @param {Trial} trial */
  row(trial) {
    const { definition, metrics, required_metrics } = this.study;
    const result = resultOf(metrics, (metric) => {
      const typed = this.text(trial, metric);
      if (!typed.trim() && required_metrics.includes(metric))
        throw new Error(`Trial ${trial.number}: ${metric} is blank. Type it, or a dash if it was not measured.`);
      return !typed.trim() || NOT_MEASURED.test(typed) ? undefined : number(typed, `Trial ${trial.number}, ${metric}`);
    });
    const textOf = (/** @type {string} */ name) => this.text(trial, name);
    const params = this.hasOtherSettings(trial) ? pointOf(definition, textOf, `Trial ${trial.number}, `) : {};
    return { trial: trial.number, result, params, note: this.text(trial, NOTE).trim() };
  }
}
