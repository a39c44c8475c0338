// What both jobs are built from: elements, numbers, and calls to the service.

export const $ = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");
export const signed = (number) => `${number <= -0.005 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;

// Children are appended as nodes or as text, never parsed as markup.
export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

export function showError(error) {
  if (error?.name === "AbortError") return; // something newer took its place
  const isLate = error?.name === "TimeoutError";
  $("error").textContent = isLate ? "The service is not answering. Try again." : (error?.message ?? "");
}

export const UNREACHABLE = "The service cannot be reached. Check that it is running.";
let key = "";
export const hasKey = () => key !== "";

export function useKey(typed) {
  if (/[^ -~]/.test(typed.trim())) {
    throw new Error("That key has a curly quote, or another character that a key cannot hold.");
  }
  key = typed.trim();
}

export async function call(path, { body, signal } = {}) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal }).catch((error) => {
    throw error instanceof TypeError ? new Error(UNREACHABLE) : error;
  });
  if (response.status === 401) {
    $("key-form").hidden = false;
    throw new Error(key ? "That API key was refused." : "This service needs an API key.");
  }
  const type = response.headers.get("Content-Type") ?? "";
  if (response.ok && !type.includes("html")) return response;
  if (type.includes("problem+json")) throw new Error((await response.json()).detail);
  if (response.status === 413) throw new Error("That is too large for the proxy in front of the service.");
  throw new Error(`${UNREACHABLE} A proxy answered with status ${response.status}.`);
}

// Each call of the function that this gives cancels the work of the call before.
export function newestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
