// Passing the page on as it is now. This comes first, while the page is still as it was written.

const blankPage = document.documentElement.cloneNode(true);
const isServed = /^https?:$/.test(location.protocol);
const KEEP_DOWNLOAD_MS = 60000;

/** An address cannot travel with a file, so the copy holds the one that it opens with. */
function saveCopy() {
  blankPage.dataset.opens = fragmentOfState();
  const file = URL.createObjectURL(new Blob(["<!doctype html>\n", blankPage.outerHTML], { type: "text/html" }));
  const name = /([\w.-]+)\.html?$/.exec(location.pathname)?.[1] ?? "report";
  Object.assign(element("a"), { href: file, download: `${name}-copy.html` }).click();
  setTimeout(URL.revokeObjectURL, KEEP_DOWNLOAD_MS, file);
}

async function copyLink() {
  saveAddress(true);
  try {
    await navigator.clipboard.writeText(new URL(fragmentOfState(), location.href).href);
    say("copy-link", "Link copied");
  } catch {
    notify("The browser does not allow copying. Copy the address from its bar: that opens the page as it is now.");
  }
}
