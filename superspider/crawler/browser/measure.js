// Runs in a world of its own, where the page's scripts can neither see it nor change its built-ins.
// `watch` starts with the document; the rest is called once the page has settled.
globalThis.superspider = (() => {
  const MOST = 3000;
  const entries = {};
  const observers = [];
  const all = (selector) =>
    Array.prototype.slice.call(document.querySelectorAll(selector), 0, MOST);
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const nextFrame = () =>
    new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve));
      setTimeout(resolve, 200); // A tab behind a pop-up draws no frame.
    });

  function watch() {
    for (const type of [
      "largest-contentful-paint",
      "layout-shift",
      "longtask",
      "paint",
      "first-input",
    ]) {
      entries[type] = [];
      const observer = new PerformanceObserver((list) => entries[type].push(...list.getEntries()));
      observer.observe({ type, buffered: true });
      observers.push([type, observer]);
    }
  }

  function collect() {
    for (const [type, observer] of observers) entries[type].push(...observer.takeRecords());
  }

  /** The worst burst of shifts: at most 5 s long, with gaps under 1 s. */
  function layoutShift() {
    let [worst, sum, first, last] = [0, 0, 0, -Infinity];
    for (const { startTime, value } of entries["layout-shift"]) {
      if (startTime - last >= 1000 || startTime - first >= 5000) [sum, first] = [0, startTime];
      last = startTime;
      sum += value;
      worst = Math.max(worst, sum);
    }
    return worst;
  }

  function vitals() {
    collect();
    const fcp = entries.paint.find(({ name }) => name === "first-contentful-paint")?.startTime;
    const blocking = entries.longtask.filter(({ startTime }) => startTime >= fcp);
    // The document came from memory. Its real wait is added outside.
    const start = performance.getEntriesByType("navigation")[0]?.responseStart ?? 0;
    const since = (time) => (time === undefined ? null : Math.max(Math.round(time - start), 0));
    return {
      lcp: since(entries["largest-contentful-paint"].at(-1)?.startTime),
      fcp: since(fcp),
      cls: Math.round(layoutShift() * 1000) / 1000,
      tbt: Math.round(blocking.reduce((sum, { duration }) => sum + duration - 50, 0)),
    };
  }

  async function interaction() {
    for (let frames = 0; frames < 6 && !entries["first-input"].length; frames++) {
      await nextFrame();
      collect();
    }
    return entries["first-input"][0]?.duration ?? null;
  }

  /** A copy with shadow trees in their hosts' places, as a search engine sees them. */
  function flattened(node, inert) {
    if (node instanceof HTMLSlotElement && node.getRootNode() instanceof ShadowRoot) {
      return node.assignedNodes({ flatten: true }).flatMap((each) => flattened(each, inert));
    }
    const copy = inert.importNode(node, false);
    for (const child of (node.shadowRoot ?? node).childNodes)
      copy.append(...flattened(child, inert));
    return [copy];
  }

  function html() {
    let root = document.documentElement;
    const stray = "head > :not(title, meta, link, style, script, base, noscript, template)";
    const hasShadows = Array.prototype.some.call(
      document.querySelectorAll("*"),
      (each) => each.shadowRoot,
    );
    if (hasShadows || document.querySelector(stray)) {
      [root] = flattened(root, document.implementation.createHTMLDocument(""));
      // A parser would end the head at such an element, which a script has put there harmlessly.
      for (const element of root.querySelectorAll(stray)) element.remove();
    }
    return `${document.doctype ? "<!doctype html>" : ""}${root?.outerHTML ?? ""}`;
  }

  function images() {
    const largest = new Map();
    for (const image of all("img")) {
      const { currentSrc: source, naturalWidth, naturalHeight, clientWidth, clientHeight } = image;
      if (
        !naturalWidth ||
        !naturalHeight ||
        !clientWidth ||
        !clientHeight ||
        /^data:|\.svg\b/.test(source)
      )
        continue;
      if (clientWidth * clientHeight <= (largest.get(source)?.[2].reduce((a, b) => a * b) ?? 0))
        continue;
      largest.set(source, [source, [naturalWidth, naturalHeight], [clientWidth, clientHeight]]);
    }
    return [...largest.values()];
  }

  /** Large ones only: an icon or a pattern is decoration. */
  function backgrounds(anyImage) {
    const found = new Set();
    for (const element of anyImage ? all("body *") : []) {
      const source = getComputedStyle(element).backgroundImage.match(/url\("(https?:[^"]+)"/)?.[1];
      if (source && element.clientWidth >= 200 && element.clientHeight >= 200) found.add(source);
    }
    return [...found];
  }

  /** Far off the page, where no scrolling leads. Menus and carousels slide in from nearer by. */
  function offscreen() {
    const isOff = (link) => {
      const { right, bottom } = link.getBoundingClientRect();
      const slides =
        "nav, [role=navigation], [role=menu], [role=dialog], [class*=slid], [class*=carousel], [class*=swiper]";
      return (right + scrollX < -900 || bottom + scrollY < -900) && !link.closest(slides);
    };
    return all("a[href]")
      .filter((link) => link.host !== location.host && isOff(link))
      .map((link) => link.href);
  }

  function named(element) {
    const text = (element.innerText || element.ariaLabel || "").trim().slice(0, 40);
    return `${element.localName}${element.id ? `#${element.id}` : ""}${text && ` “${text}”`}`;
  }

  /** WCAG 2.5.8: a circle of 24 px on a small control must touch no other control. */
  function tapTargets() {
    const scale = visualViewport.scale;
    const inSentence = (element) =>
      getComputedStyle(element).display === "inline" &&
      [...element.parentNode.childNodes].some(
        (node) => node.nodeType === Node.TEXT_NODE && /\p{L}/u.test(node.data),
      );
    const controls = all("a[href], button, input, select, textarea, [role=button]")
      .map((element) => ({ element, box: element.getBoundingClientRect() }))
      .filter(
        ({ element, box }) => box.width > 1 && box.height > 1 && box.right > 0 && isShown(element),
      );
    const isSmall = ({ width, height }) => Math.min(width, height) * scale < 24;
    const crowds = (one, other) => {
      const [x, y] = [one.x + one.width / 2, one.y + one.height / 2];
      const toEdge = Math.hypot(
        Math.max(other.left - x, 0, x - other.right),
        Math.max(other.top - y, 0, y - other.bottom),
      );
      const toCentre = Math.hypot(other.x + other.width / 2 - x, other.y + other.height / 2 - y);
      return toEdge * scale < 12 || (isSmall(other) && toCentre * scale < 24);
    };
    const differ = (one, other) =>
      !one.contains(other) && !other.contains(one) && !(one.href && one.href === other.href);
    return controls
      .filter(({ element, box }) => isSmall(box) && !inSentence(element))
      .filter(({ element, box }) =>
        controls.some((other) => crowds(box, other.box) && differ(element, other.element)),
      )
      .map(({ element }) => named(element));
  }

  function smallTextPercent() {
    let [small, total] = [0, 0];
    const texts = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    for (let seen = 0; texts.nextNode() && seen < 10 * MOST; seen++) {
      const { data, parentElement: parent } = texts.currentNode;
      const length = data.trim().length;
      if (!length || !parent || !isShown(parent)) continue;
      total += length;
      if (Number.parseFloat(getComputedStyle(parent).fontSize) * visualViewport.scale < 11.9)
        small += length;
    }
    return total ? Math.round((100 * small) / total) : 0;
  }

  /** Mark what a visitor cannot see, for the extractor to count. */
  function markUnseen() {
    const paperOf = (element) => {
      if (!element) return "rgb(255, 255, 255)";
      const { backgroundColor, backgroundImage, position } = getComputedStyle(element);
      if (backgroundImage !== "none" || position !== "static") return null; // Anything may lie behind it.
      return backgroundColor === "rgba(0, 0, 0, 0)"
        ? paperOf(element.parentElement)
        : backgroundColor;
    };
    const marks = Array.prototype.slice
      .call(document.querySelectorAll("body *"), 0, 10 * MOST)
      .map((element) => {
        const [style, { right, bottom }] = [
          getComputedStyle(element),
          element.getBoundingClientRect(),
        ];
        const kinds = {
          display_none: () => style.display === "none",
          invisible: () => style.visibility === "hidden",
          offscreen: () =>
            right + scrollX < -900 ||
            bottom + scrollY < -900 ||
            Number.parseFloat(style.textIndent) < -900,
          tiny: () => Number.parseFloat(style.fontSize) < 2,
          same_colour: () => style.color === paperOf(element),
        };
        return [element, Object.keys(kinds).find((kind) => kinds[kind]())];
      });
    for (const [element, kind] of marks)
      if (kind) element.setAttribute("data-superspider-unseen", kind);
  }

  function desktop(anyImage) {
    const measured = vitals();
    const largest = entries["largest-contentful-paint"].at(-1)?.element;
    const hasPrice = document.querySelector(
      'script[type="application/ld+json"], [itemprop], [property]',
    );
    return {
      html: html(),
      vitals: measured,
      lazyLcp: largest?.loading === "lazy" ? largest.currentSrc.slice(0, 2000) : null,
      images: images(),
      backgrounds: backgrounds(anyImage),
      offscreen: offscreen(),
      text: hasPrice ? (document.body?.innerText ?? "").slice(0, 500_000) : "",
    };
  }

  function phone() {
    const overflow = Math.max((document.documentElement?.scrollWidth ?? 0) - screen.width, 0);
    return {
      html: html(),
      overflow,
      tapTargets: tapTargets(),
      smallTextPercent: smallTextPercent(),
    };
  }

  async function accessibility() {
    const { violations, incomplete } = await axe.run(document, {
      iframes: false,
      preload: false,
      resultTypes: ["violations"],
    });
    return {
      version: axe.version,
      undecided: incomplete.map(({ id }) => id),
      violations: violations.map(({ id, impact, tags, nodes }) => ({
        id,
        impact,
        tags,
        selectors: nodes.map(({ target }) => target.flat().join(" ")),
      })),
    };
  }

  let hasChanged = false;

  /** Returns the page's height. */
  function watchChanges() {
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver(() => {
      hasChanged = true;
    }).observe(document, everything);
    return document.documentElement?.scrollHeight ?? 0;
  }

  /** Long enough for observers of sight to be called, and for a throttled one to act. */
  async function settle() {
    await nextFrame();
    await nextFrame();
    await new Promise((resolve) => setTimeout(resolve, 100));
  }

  function forget() {
    stop();
    document.replaceChildren();
    window.name = "";
    sessionStorage.clear();
  }

  /** Half of a surrogate pair cannot be stored. */
  const asJson =
    (measure) =>
    async (...given) =>
      JSON.stringify(await measure(...given), (_, value) =>
        typeof value === "string" ? value.toWellFormed() : value,
      );

  if (window === top) watch();
  return {
    desktop: asJson(desktop),
    phone: asJson(phone),
    interaction: asJson(interaction),
    accessibility: asJson(accessibility),
    watchChanges: asJson(watchChanges),
    changedHtml: asJson(() => (hasChanged ? html() : null)),
    settle,
    markUnseen,
    forget,
  };
})();
