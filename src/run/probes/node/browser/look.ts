// Runs inside the page, as text, so it can use nothing from outside itself. It changes nothing there.

interface Node {
  nodeType: number;
  nodeValue: string | null;
}

interface Element extends Node {
  localName: string;
  childNodes: Iterable<Node>;
  parentElement: Element | null;
  shadowRoot: { childNodes: Iterable<Node> } | null;
  getAttribute(name: string): string | null;
  getBoundingClientRect(): Record<"width" | "height" | "top" | "bottom" | "left" | "right", number>;
  contains(other: Element): boolean;
  matches(selector: string): boolean;
}

interface Animation {
  playState: string;
  animationName?: string;
  effect: {
    target: Element;
    getComputedTiming(): { iterations: number; duration: number };
    getKeyframes(): { transform?: string; rotate?: string }[];
  };
}

interface Window {
  document: { body: Element | null; getAnimations(): Animation[]; elementsFromPoint(x: number, y: number): Element[] };
  getComputedStyle(
    element: Element,
  ): Record<"display" | "visibility" | "opacity" | `background${"Image" | "Color"}`, string>;
  innerWidth: number;
  innerHeight: number;
}

export interface Look {
  /** Each with whether it is marked up as an alert or an error. */
  texts: [text: string, isAlert: boolean][];
  /** What shows that it is blank or loading: `blank`, `blank main`, or a phrase for an indicator. */
  states: string[];
}

export function look({ document, getComputedStyle, innerWidth, innerHeight }: Window): Look {
  const MAX = { texts: 1000, text: 200, states: 20, spinMs: 3000 };
  // A dev server's overlay is not shown to the app's users.
  const UNSEEN = "script, style, template, vite-error-overlay, nextjs-portal, #webpack-dev-server-client-overlay";
  const ALERT = "[role=alert], [role=alertdialog], [class*=error i], [class*=danger i]";
  const PICTURE = "img, svg, canvas, video, iframe, object, embed, input, select, textarea, button, progress";
  const BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])";
  const LOADER = /spin|loading|loader|skeleton|shimmer|placeholder|progress|animate-pulse/i;
  const WAITING =
    /^(loading|fetching|please wait)\b[^.!:]{0,40}(…|\.*)$|^((sav|submitt|send|process|connect|sign|logg|updat|delet|search|upload)ing|charg|cargando|carregando|laden|lädt|wird gelad|加载|読み込|загруз|로딩).{0,30}(…|\.\.\.)$/i;

  const texts: Look["texts"] = [];
  const states = new Set<string>();
  const inView = new Set<Element>();
  const nameOf = (element: Element) =>
    [element.localName, ...element.getAttribute("class")?.trim().split(/\s+/).slice(0, 2) ?? []].join(".").slice(0, 60);

  /** As a toast is by an open drawer. A backdrop that only dims it does not count. */
  function isCovered(element: Element): boolean {
    const { left, top, width, height } = element.getBoundingClientRect();
    const stack = document.elementsFromPoint(left + width / 2, top + height / 2);
    return stack.slice(0, Math.max(0, stack.indexOf(element))).some((above) => {
      const { backgroundColor, opacity } = getComputedStyle(above);
      return !element.contains(above) && opacity === "1" && !/^rgba|\//.test(backgroundColor);
    });
  }

  function addLoader(element: Element, name = `a loading indicator (${nameOf(element)})`): void {
    if (inView.has(element) && !isCovered(element)) states.add(name);
  }

  /** Gives whether anything of it can be seen. */
  function visit(element: Element, isInAlert: boolean): boolean {
    const { display, visibility, opacity, backgroundImage } = getComputedStyle(element);
    if (display === "none" || opacity === "0" || element.matches(UNSEEN)) return false;
    const box = element.getBoundingClientRect();
    const isShown = visibility === "visible" && (display === "contents" || box.width > 1 && box.height > 1);
    if (isShown && box.bottom >= 0 && box.right >= 0 && box.top < innerHeight && box.left < innerWidth) {
      inView.add(element);
    }
    const isAlert = isInAlert || element.matches(ALERT);
    const children = [...element.childNodes, ...element.shadowRoot?.childNodes ?? []];
    const text = children.map((node) => node.nodeType === 3 ? node.nodeValue : "").join("").replace(/\s+/g, " ").trim();
    if (isShown && text && texts.length < MAX.texts && !(inView.has(element) && isCovered(element))) {
      texts.push([text.slice(0, MAX.text), isAlert]);
    }
    const isPicture = element.localName === "img" &&
      /spinner|loading|loader/i.test(element.getAttribute("src") ?? "");
    if (WAITING.test(text) && !/fail|error/i.test(text) && !isAlert) addLoader(element, `"${text}"`);
    else if (isPicture || element.matches(BUSY)) addLoader(element);
    let hasContent = isShown && (text !== "" || element.matches(PICTURE) || backgroundImage.includes("url("));
    for (const child of children) if (child.nodeType === 1 && visit(child as Element, isAlert)) hasContent = true;
    if (!hasContent && element.matches("main, [role=main]")) states.add("blank main");
    return hasContent;
  }

  const hasContent = document.body !== null && visit(document.body, false);
  for (const { playState, animationName, effect } of document.getAnimations()) {
    const { iterations, duration } = effect.getComputedTiming();
    if (playState !== "running" || iterations !== Infinity || duration > MAX.spinMs) continue;
    const { target } = effect;
    const names = [animationName, target.getAttribute("class"), target.parentElement?.getAttribute("class")].join(" ");
    const turns = effect.getKeyframes().some(({ transform, rotate }) => /360deg|1turn/.test(`${transform} ${rotate}`));
    // A small dot that pulses says that something is live.
    const isDot = /pulse/.test(names) && target.getBoundingClientRect().width < 32;
    if ((turns || LOADER.test(names) && !isDot) && !/logo/i.test(names)) addLoader(target);
  }
  const loaders = [...states].filter((state) => state !== "blank main").slice(0, MAX.states);
  return { texts, states: loaders.length > 0 ? loaders : hasContent ? [...states] : ["blank"] };
}
