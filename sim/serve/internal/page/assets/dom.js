// Changes to the document. Each touches only what differs, so focus and selection outlive a refresh.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {T}
 */
function find(selector, root = document) {
  return /** @type {T} */ (root.querySelector(selector));
}

/** @param {string} selector @returns {HTMLInputElement} */
const field = (selector) => find(selector);

/** @param {string} selector of a template @returns {HTMLElement} */
function instantiate(selector) {
  const template = /** @type {HTMLTemplateElement} */ (find(selector));
  return /** @type {HTMLElement} */ (find("*", template.content).cloneNode(true));
}

/** @param {HTMLElement} element @param {string} text */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {ParentNode} root @param {Record<string, string>} texts by selector */
function fill(root, texts) {
  for (const [selector, text] of Object.entries(texts)) setText(find(selector, root), text);
}

/** @param {ParentNode} root @param {string} text @param {string} [tone] */
function setBadge(root, text, tone = text) {
  const badge = find(".badge", root);
  setText(badge, text);
  badge.dataset.tone = tone;
}

/** @param {Element} parent @returns {HTMLElement[]} the children that showList made */
function listed(parent) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(":scope > [data-id]"))];
}

/**
 * Gives parent one child for each item, in order. A child that stays is not moved, as that would blur it.
 * @template {{id: string}} T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {string} template
 * @param {(child: HTMLElement, item: T) => void} update
 */
function showList(parent, items, template, update) {
  const wanted = new Set(items.map((item) => item.id));
  const children = new Map(listed(parent).map((child) => [child.dataset.id ?? "", child]));
  for (const [id, child] of children) if (!wanted.has(id)) child.remove();

  /** @type {?Element} */
  let next = listed(parent)[0] ?? null;
  for (const item of items) {
    const child = children.get(item.id) ?? instantiate(template);
    child.dataset.id = item.id;
    update(child, item);
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** @param {?string} [time] in RFC 3339 @returns {string} */
function formatTime(time) {
  return time ? new Date(time).toISOString().replace("T", " ").replace(/\.\d+Z$/, "") : "–";
}

/** @param {number} n @param {string} one @param {string} many */
const count = (n, one, many) => `${n} ${n === 1 ? one : many}`;
