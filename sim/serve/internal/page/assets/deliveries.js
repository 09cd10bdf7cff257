// The table of deliveries, and the exchanges under each.

const table = find("#deliveries");

/** @param {HTMLElement} row */
const isExpanded = (row) => !find(".detail", row).hidden;

/** @param {HTMLElement} row */
function isInUse(row) {
  const selection = getSelection();
  const selected = selection?.type === "Range" && selection.containsNode(row, true);
  return isExpanded(row) || row.contains(document.activeElement) || selected;
}

/** @param {HTMLElement} row */
function toggle(row) {
  const expand = !isExpanded(row);
  find(".detail", row).hidden = !expand;
  find(".toggle", row).ariaExpanded = String(expand);
}

/** @param {string} id @returns {Promise<DeliveryDetail[]>} none if the server has dropped it */
async function loadDetail(id) {
  try {
    return [await call(deliveryRoute(id))];
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) return [];
    throw error;
  }
}

/**
 * Adds the exchanges of expanded rows to a page of deliveries. A row in use
 * that newer ones have pushed off the page stays, at its end.
 * @param {Delivery[]} page
 * @returns {Promise<(Delivery | DeliveryDetail)[]>}
 */
async function withDetails(page) {
  const deliveries = new Map(page.map((delivery) => [delivery.id, delivery]));
  const loads = listed(table).flatMap((row) => {
    const id = row.dataset.id ?? "";
    const needed = deliveries.has(id) ? isExpanded(row) : isInUse(row);
    return needed ? [loadDetail(id)] : [];
  });
  for (const detail of (await Promise.all(loads)).flat()) deliveries.set(detail.id, detail);
  return [...deliveries.values()];
}

/** @param {(Delivery | DeliveryDetail)[]} deliveries @param {boolean} canReplay */
function showDeliveries(deliveries, canReplay) {
  table.hidden = deliveries.length === 0;
  find("#no-deliveries").hidden = deliveries.length > 0;
  showList(table, deliveries, "#delivery-template", (row, delivery) => {
    showDelivery(row, delivery);
    find(".replay", row).hidden = !canReplay;
    if ("exchanges" in delivery) showExchanges(row, delivery.exchanges);
  });
}

/** @param {HTMLElement} row @param {Delivery} delivery */
function showDelivery(row, delivery) {
  const origin = delivery.replay_of ? ` · replay of ${delivery.replay_of}` : "";
  fill(row, {
    ".toggle": delivery.type,
    ".resource": delivery.resource,
    ".url": delivery.url,
    ".attempts": String(delivery.attempts),
    ".last": delivery.attempts ? `(last: ${delivery.last_status || "no answer"})` : "",
    ".created": formatTime(delivery.created),
    ".due": formatTime(delivery.due),
    ".ids": `Delivery ${delivery.id} · event ${delivery.event_id}${origin}`,
  });
  setBadge(row, delivery.status);
  find(".replayed", row).hidden = !delivery.replay_of;
}

/** @param {HTMLElement} row @param {Exchange[]} exchanges */
function showExchanges(row, exchanges) {
  find(".unsent", row).hidden = exchanges.length > 0;
  // An attempt that follows a redirect has several exchanges, so its number is no id.
  const items = exchanges.map((exchange, index) => ({ ...exchange, id: String(index) }));
  showList(find(".exchanges", row), items, "#exchange-template", showExchange);
}

/** @param {HTMLElement} element @param {Exchange} exchange */
function showExchange(element, exchange) {
  const outcome = [exchange.status, exchange.failure].filter(Boolean).join(", ") || "no answer";
  const accepted = !exchange.failure && exchange.status >= 200 && exchange.status < 300;
  setBadge(element, outcome, accepted ? "succeeded" : "failed");
  fill(element, {
    ".number": `Attempt ${exchange.attempt}`,
    ".when": `${formatTime(exchange.at)} · ${Math.round(exchange.latency_ms)} ms`,
    ".request": formatMessage(`${exchange.method} ${exchange.url}`, exchange.request_headers, exchange.request_body),
    ".response": formatMessage(outcome, exchange.response_headers, exchange.response_body),
  });
}

/** @param {string} firstLine @param {?Header[]} headers @param {string} body */
function formatMessage(firstLine, headers, body) {
  const head = [firstLine, ...(headers ?? []).map(({ name, value }) => `${name}: ${value}`)].join("\n");
  return body ? `${head}\n\n${body}` : head;
}
