// Loading Plotly on demand, since it is large, under a policy that forbids inline styles.
import { element } from "./dom.js";

let loading;

export function plotly() {
  return (loading ??= new Promise((resolve, reject) => {
    // It adds a style sheet for street maps unless an element with that sheet's hash as its id exists.
    document.getElementById = (id) =>
      /^[0-9a-f]{64}$/.test(id) ? document.head : Document.prototype.getElementById.call(document, id);
    const onload = () => {
      delete document.getElementById;
      resolve(window.Plotly);
    };
    const onerror = () => {
      loading = undefined;
      reject(new Error("The charts did not load. Reload the page."));
    };
    document.head.append(element("script", { src: "plotly/plotly.min.js", onload, onerror }));
  }));
}

// It styles heat maps through an attribute. The policy allows the same through the object model.
SVGElement.prototype.setAttribute = function (name, value) {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};
