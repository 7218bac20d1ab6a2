/** The test that pages' calls belong to, from its first hook to its teardown: a hook often opens the page under test. */
export interface PageTest {
  readonly id: string;
  readonly file: string;
  /** Whether its pages' clocks have been put forward. */
  isSkippingTime?: true;
  /** Fails it, since what it waits for will not come. */
  fail(message: string): void;
}

export let pageTest: PageTest | undefined;

export function setPageTest(test: PageTest | undefined): void {
  pageTest = test;
}
