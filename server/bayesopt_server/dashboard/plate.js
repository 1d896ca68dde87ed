// What has been typed at the bench and not saved yet. It lives in the browser's storage, so a reload loses nothing.
import { number, pointOf, resultOf } from "./parsing.js";
import { labelAt, named, own } from "./values.js";
import { redraw } from "./view.js";

export const NOTE = ""; // the note's column; no parameter or metric has a blank name
const NOT_MEASURED = /^([-–—]|n\/?a)$/i;

/** @typedef {Record<string, Texts>} Rows By trial and column. */

addEventListener("storage", redraw); // another tab has typed

export class Plate {
  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    this.key = `bayesopt plate ${study.id}`;
    this.parameters = new Map(study.definition.parameters.map((parameter) => [parameter.name, parameter]));
    this.typed = this.#stored();
  }

  /** @returns {Rows} */
  #stored() {
    return JSON.parse(localStorage.getItem(this.key) ?? "{}");
  }

  /** It starts from the storage, which another tab may have changed. @param {(typed: Rows) => void} change */
  #update(change) {
    this.typed = this.#stored();
    change(this.typed);
    if (Object.keys(this.typed).length) localStorage.setItem(this.key, JSON.stringify(this.typed));
    else localStorage.removeItem(this.key);
  }

  /** What a cell holds before anything is typed. @param {Trial} trial @param {string} column */
  #initial(trial, column) {
    const parameter = this.parameters.get(column);
    return parameter ? labelAt(parameter, trial.params) : "";
  }

  /** @param {Trial} trial @param {string} column */
  text(trial, column) {
    return own(this.typed[trial.number] ?? {}, column) ?? this.#initial(trial, column);
  }

  /** @param {{ trial: Trial, column: string, text: string }[]} cells */
  type(cells) {
    this.#update((typed) => {
      for (const { trial, column, text } of cells) {
        const row = named(Object.entries(typed[trial.number] ?? {}));
        if (text === this.#initial(trial, column)) delete row[column];
        else row[column] = text;
        if (Object.keys(row).length) typed[trial.number] = row;
        else delete typed[trial.number];
      }
    });
  }

  /** @param {string[]} numbers */
  clear(numbers) {
    this.#update((typed) => {
      for (const each of numbers) delete typed[each];
    });
  }

  /** Takes back rows as `typed` had them. @param {Rows} rows */
  restore(rows) {
    this.#update((typed) => Object.assign(typed, rows));
  }

  /** @param {Trial} trial */
  hasResult(trial) {
    return this.study.metrics.some((metric) => this.text(trial, metric).trim());
  }

  /** @param {Trial} trial */
  hasOtherSettings(trial) {
    return [...this.parameters.keys()].some((name) => this.text(trial, name) !== this.#initial(trial, name));
  }

  /** Whether the trial has all that was typed for it, as after a save whose reply was lost. @param {Trial} trial */
  isSaved(trial) {
    try {
      const { result, params, note } = this.row(trial);
      const hasResults = Object.entries(result.metrics).every(([name, value]) => own(trial.metrics, name) === value);
      const hasSettings = Object.keys(params).length === 0;
      return hasResults && hasSettings && [trial.note, ""].includes(note);
    } catch {
      return false; // a row that cannot be read was never sent
    }
  }

  /** The row as TellMany takes it. A half-filled one is refused. @param {Trial} trial */
  row(trial) {
    const { definition, metrics } = this.study;
    const result = resultOf(metrics, (metric) => this.#reading(trial, metric));
    const params = this.hasOtherSettings(trial)
      ? pointOf(definition, (name) => this.text(trial, name), trial.params, `Trial ${trial.number}, `)
      : {};
    return { trial: trial.number, result, params, note: this.text(trial, NOTE).trim() };
  }

  /** Undefined if it was not measured. @param {Trial} trial @param {string} metric */
  #reading(trial, metric) {
    const typed = this.text(trial, metric).trim();
    if (!typed && this.study.required_metrics.includes(metric))
      throw new Error(`Trial ${trial.number}: ${metric} is blank. Type it, or a dash if it was not measured.`);
    if (!typed || NOT_MEASURED.test(typed)) return undefined;
    return number(typed, `Trial ${trial.number}, ${metric}`);
  }
}
