// Users' text enters the page only as text nodes, so markup in it stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(message, kind = "") {
  Object.assign(byId("status"), { textContent: message, className: kind });
}

// On a phone the result is below the form.
export function reveal() {
  const { top, height } = byId("output").getBoundingClientRect();
  if (top < 0 || top + Math.min(height, innerHeight * 0.7) > innerHeight) byId("output").scrollIntoView();
}
