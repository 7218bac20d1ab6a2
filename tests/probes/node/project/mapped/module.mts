// Types take up lines that compiled code does not have.
interface Place {
  url: string;
}

const place: Place = { url: "http://127.0.0.1:2/" };
await fetch(place.url).catch(() => {}); // fetch

export {};
