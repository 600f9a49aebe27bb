// The sandbox frame: an opaque origin with no network, whose workers run what Pinion did not write.

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; worker-src blob:";
// The site's own policy, which the frame inherits, allows this script by its hash.
const LOADER = "<script>onmessage = (e) => e.source === parent && (0, eval)(e.data)</script>";
// A document can navigate and use WebRTC, so it only starts a worker and never hears from a program.
const START = `onmessage = ({ source, data, ports }) => source === parent &&
  (self.supervisor = new Worker(URL.createObjectURL(new Blob([data])))).postMessage(null, ports)`;

/** Runs `script` in a worker of a new frame, and gives it `port`. Returns the frame, to be removed. */
export function openFrame(script, port) {
  const frame = Object.assign(document.createElement("iframe"), {
    sandbox: "allow-scripts",
    allow: "cross-origin-isolated *",
    srcdoc: `<meta http-equiv="Content-Security-Policy" content="${POLICY}">${LOADER}`,
    title: "Pinion sandbox",
  });
  frame.style.display = "none";
  frame.onload = () => {
    frame.onload = null;
    frame.contentWindow.postMessage(START, "*");
    frame.contentWindow.postMessage(script, "*", [port]);
  };
  document.documentElement.append(frame);
  return frame;
}
