export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f7f7f9, #15161a); --card: light-dark(#fff, #1e2026); --line: light-dark(#dcdde3, #363942);
  --text: light-dark(#1b1c21, #e8e9ed); --muted: light-dark(#5c5f6b, #a3a7b4); --link: light-dark(#5b3fd0, #b3a2ff);
  --bad: #c22a2a; --good: light-dark(#146c3a, #74d69c); --good-fill: light-dark(#e2f5e9, #173424);
  --doubt: light-dark(#7a5200, #f0c35c); --doubt-fill: light-dark(#fdf1d3, #3a2f12);
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1080px; margin: auto; padding: 24px 16px 64px; overflow-wrap: anywhere; }
h1 { margin: 0 0 20px; font-size: 26px; }
h2 { margin: 36px 0 12px; font-size: 20px; }
h3 { margin: 8px 0; font-size: 17px; }
h4 { margin: 16px 0 6px; color: var(--muted); font-size: 13px; }
p { margin: 8px 0; }
a { color: var(--link); }
code, pre { font: 13px/1.5 ui-monospace, monospace; }
pre { margin: 0; padding: 10px 12px; border-radius: 6px; background: var(--page); white-space: pre-wrap; }
.replay { user-select: all; }
.muted, small { color: var(--muted); }
small { display: block; font-size: 12px; font-weight: 400; line-height: 1.3; }
.note { padding: 8px 12px; border-radius: 6px; background: var(--doubt-fill); }
.matrix, article, details { border: 1px solid var(--line); border-radius: 10px; background: var(--card); color: inherit; }
.matrix { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 6px 4px; text-align: center; }
thead th { min-width: 72px; padding-block: 10px; vertical-align: top; overflow-wrap: normal; }
th:first-child { min-width: 170px; padding-left: 14px; text-align: left; }
tbody tr { border-top: 1px solid var(--line); }
td .muted { font-size: 13px; }
button, .tag { padding: 5px 10px; border: 0; border-radius: 6px; font: 600 13px/1.4 system-ui, sans-serif; white-space: nowrap; }
button { cursor: pointer; }
button:hover { outline: 2px solid var(--muted); }
td button { width: 100%; }
.problem { background: var(--bad); color: #fff; }
.good { background: var(--good-fill); color: var(--good); }
.doubt { background: var(--doubt-fill); color: var(--doubt); }
.plain, .close { background: var(--page); color: var(--muted); box-shadow: inset 0 0 0 1px var(--line); }
.close { float: right; }
article { margin-bottom: 16px; padding: 14px 18px; }
details { margin-bottom: 8px; padding: 8px 18px; }
summary { cursor: pointer; }
.not-swept li { margin-bottom: 4px; }
article[popover] { width: min(860px, 100vw - 16px); max-height: 90vh; margin: auto; }
::backdrop { background: #0008; }
ul, ol { margin: 0; padding: 0; list-style: none; }
.combinations li { display: grid; grid-template-columns: 110px 1fr; gap: 12px; align-items: center; margin-bottom: 6px; }
.timeline li { display: grid; grid-template-columns: 56px 20% 1fr; gap: 12px; align-items: center; padding: 2px 0; font-size: 14px; }
.timeline li > :first-child { text-align: right; }
.track { position: relative; height: 10px; border-radius: 3px; background: var(--page); }
.track span { position: absolute; min-width: 4px; height: 100%; border-radius: 3px; background: var(--good); }
.track .faulted { background: var(--bad); }
`;
