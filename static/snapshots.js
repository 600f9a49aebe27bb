// Memory snapshots of an interpreter with its modules imported: made on this device, kept in the Cache API.
import { siteUrl } from "./downloads.js";
import manifest from "./manifest.js";

const cacheName = `pinion-snapshots ${siteUrl("")}`;

// A snapshot is only good for the exact files that it was made from, and their names hold their hashes.
const keyOf = (place) =>
  siteUrl(`snapshot/${[manifest.wasm, manifest.stdlib, ...manifest.bundles[place]].map(({ path }) => path)}`);

/** Resolves to a Response, or to nothing if there is no snapshot or no Cache API to hold one. */
export const findSnapshot = async (place) =>
  globalThis.caches?.match(keyOf(place), { cacheName }).catch(() => {});

export const forgetSnapshots = () => caches.delete(cacheName);

export async function keepSnapshot(place, bytes) {
  const cache = await caches.open(cacheName);
  const current = Object.keys(manifest.bundles).map(keyOf);
  for (const { url } of await cache.keys()) if (!current.includes(url)) await cache.delete(url);
  await cache.put(keyOf(place), new Response(bytes));
}
