// Where OpenRouter's sign-in returns. The tab that holds the PKCE verifier is listening for the code.
new BroadcastChannel("pinion sign-in").postMessage(new URLSearchParams(location.search).get("code") ?? "");
history.replaceState(null, "", location.pathname);
close();
