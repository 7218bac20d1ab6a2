import axios from "axios";

// Types take up lines that compiled code does not have.
export interface Order {
  id: string;
  cents: number;
}

enum Path {
  Axios = "/axios",
  Fetch = "/fetch",
}

async function retry<Result>(act: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await act(); // retry
    } catch {
      await new Promise((done) => setTimeout(done, 1));
    }
  }
}

export async function pay(url: string): Promise<void> {
  await retry(async () => { // retried
    await axios.post(url + Path.Axios); // axios
  });
  await fetch(url + Path.Fetch); // fetch
}
