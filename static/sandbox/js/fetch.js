// fetch, through the kernel's gate and so under the task's network policy.
import { BLOCK } from "./streams.js";

/** Each takes a descriptor and a waiting call, of which a program has a limited number. */
const MAX_AT_ONCE = 64;
const BODILESS = [204, 205, 304];

function bodyOn(system, loop, fd, signal) {
  let open = true;
  const close = () => open && ((open = false), system.call("close", fd));
  const source = {
    start: (controller) => signal.addEventListener("abort", () => (controller.error(signal.reason), close())),
    cancel: close,
    async pull(controller) {
      try {
        const data = await loop.during(system.ask("read", fd, 4 * BLOCK));
        if (!open) return;
        if (data.length) return controller.enqueue(data.slice());
        controller.close();
      } catch (cause) {
        controller.error(new TypeError("terminated", { cause }));
      }
      close();
    },
  };
  // Reading ahead frees the descriptor of a short body that nobody looks at.
  return new ReadableStream(source, new ByteLengthQueuingStrategy({ highWaterMark: BLOCK }));
}

export function createFetch(system, loop) {
  const queue = [];
  let running = 0;

  async function send(request) {
    const body = new Uint8Array(await request.arrayBuffer());
    const { method, url, headers, redirect } = request;
    if (++running > MAX_AT_ONCE) await new Promise((resolve) => queue.push(resolve));
    try {
      return await system.ask("fetch", method, url, [...headers], redirect === "follow", body);
    } catch (cause) {
      throw new TypeError(`fetch failed: ${cause.message}`, { cause });
    } finally {
      running--;
      queue.shift()?.();
    }
  }

  async function exchange(request) {
    const { signal } = request;
    signal.throwIfAborted();
    const sent = send(request);
    const { fd, status, reason, url, headers } = await new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      sent.then((head) => (signal.aborted ? system.call("close", head.fd) : resolve(head)), reject);
    });
    const body = bodyOn(system, loop, fd, signal);
    if (request.redirect === "error" && status >= 300 && status < 400 && status !== 304)
      throw new TypeError("fetch failed: unexpected redirect");
    const response = new Response(BODILESS.includes(status) ? null : body, { status, statusText: reason, headers });
    const redirected = url !== request.url.split("#")[0];
    return Object.defineProperties(response, { url: { value: url }, redirected: { value: redirected } });
  }

  return async (...words) => loop.during(exchange(new Request(...words)));
}
