// Names and arguments are bytes. In a string, those that are not UTF-8 are the lone surrogates U+DC80 to U+DCFF.

const encoder = new TextEncoder();
const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

export function encodeName(text) {
  if (text.isWellFormed()) return encoder.encode(text);
  const bytesOf = (point) => (point.isWellFormed() ? [...encoder.encode(point)] : point.charCodeAt(0) & 255);
  return Uint8Array.from([...text].flatMap(bytesOf));
}

function decodeOrEscape(sequence) {
  const bytes = Uint8Array.from(sequence, (letter) => letter.charCodeAt(0));
  try {
    return strict.decode(bytes);
  } catch {
    return String.fromCharCode(...Array.from(bytes, (byte) => 0xdc00 | byte));
  }
}

export function decodeName(bytes) {
  try {
    return strict.decode(bytes);
  } catch {
    return Array.from(bytes, (byte) => String.fromCharCode(byte))
      .join("")
      .replace(SEQUENCE, decodeOrEscape);
  }
}
