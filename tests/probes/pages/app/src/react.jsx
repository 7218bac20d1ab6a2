import { StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { get } from "./api.js";

const List = ({ items }) => <ul>{items.map((item) => <li key={item}>{item}</li>)}</ul>;

const SCREENS = {
  honest() {
    const [state, setState] = useState({});
    const load = () =>
      void get("/react/honest", { signal: AbortSignal.timeout(10_000) })
        .then((items) => setState({ items }), (error) => setState({ error }));
    useEffect(load, []);
    if (state.error) {
      return (
        <p>
          We could not load your orders. <button type="button" onClick={load}>Retry</button>
        </p>
      );
    }
    return state.items ? <List items={state.items} /> : <p>Loading…</p>;
  },
  spinner() {
    const [items, setItems] = useState();
    useEffect(() => void get("/react/spinner").then(setItems, () => {}), []);
    return (
      <>
        <h1>Orders</h1>
        {items ? <List items={items} /> : <div className="ring" />}
      </>
    );
  },
  blank() {
    const [items, setItems] = useState([]);
    useEffect(() => void get("/react/blank").then(setItems, () => setItems(null)), []);
    return items && (
      <>
        <h1>Orders</h1>
        <List items={items} />
      </>
    );
  },
  uncaught() {
    const [items, setItems] = useState([]);
    useEffect(() => void fetch("/api/react/uncaught").then((response) => response.json()).then(setItems), []);
    return <List items={items} />;
  },
  fallback() {
    const [items, setItems] = useState([]);
    useEffect(() => void get("/react/fallback").then(setItems, () => setItems(["Tea"])), []);
    return (
      <>
        <h1>Popular</h1>
        <List items={items} />
      </>
    );
  },
};

export function show(screen, element) {
  const Screen = SCREENS[screen];
  createRoot(element).render(
    <StrictMode>
      <Screen />
    </StrictMode>,
  );
}
