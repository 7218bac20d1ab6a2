export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f7f7f9, #15161a); --card: light-dark(#fff, #1e2026); --line: light-dark(#dcdde3, #363942);
  --text: light-dark(#1b1c21, #e8e9ed); --muted: light-dark(#5c5f6b, #a3a7b4); --link: light-dark(#5b3fd0, #b3a2ff);
  --bad: #c22a2a; --good: light-dark(#146c3a, #74d69c); --good-fill: light-dark(#e2f5e9, #173424);
  --bad-text: light-dark(#b32424, #ff9b9b); --bad-fill: light-dark(#fde8e8, #432022);
  --doubt: light-dark(#7a5200, #f0c35c); --doubt-fill: light-dark(#fdf1d3, #3a2f12);
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1200px; margin: auto; padding: 24px 16px 64px; overflow-wrap: anywhere; }
h1 { margin: 0 0 20px; font-size: 26px; }
h2 { margin: 36px 0 12px; font-size: 20px; }
h3 { margin: 8px 0; font-size: 17px; }
h4, figcaption { font-weight: 700; margin: 16px 0 6px; color: var(--muted); font-size: 13px; }
p { margin: 8px 0; }
a { color: var(--link); }
code, pre { font: 13px/1.5 ui-monospace, monospace; }
pre { margin: 0; padding: 10px 12px; border-radius: 6px; background: var(--page); white-space: pre-wrap; }
.replay { user-select: all; }
.muted, small { color: var(--muted); }
small { display: block; font-size: 12px; font-weight: 400; line-height: 1.3; }
.note { padding: 8px 12px; border-radius: 6px; background: var(--doubt-fill); }
.matrix, article, section, details { border: 1px solid var(--line); border-radius: 10px; background: var(--card); color: inherit; }
.matrix { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 6px 4px; text-align: center; }
thead th { padding-block: 10px; font-size: 13px; vertical-align: bottom; overflow-wrap: normal; }
th:first-child { min-width: 170px; padding-left: 14px; text-align: left; }
tbody tr { border-top: 1px solid var(--line); }
td .muted { font-size: 13px; }
button, .tag { padding: 5px 10px; border: 0; border-radius: 6px; font: 600 13px/1.4 system-ui, sans-serif; white-space: nowrap; }
button { cursor: pointer; }
button:hover { outline: 2px solid var(--muted); }
td button { width: 100%; padding-inline: 6px; }
.problem { background: var(--bad); color: #fff; }
.good { background: var(--good-fill); color: var(--good); }
.doubt { background: var(--doubt-fill); color: var(--doubt); }
.plain, .close { background: var(--page); color: var(--muted); box-shadow: inset 0 0 0 1px var(--line); }
.close { float: right; }
article, section { margin-bottom: 16px; padding: 14px 18px; }
article h2 { margin: 2px 0 0; font-size: 19px; }
.title { margin: 0; color: var(--bad-text); font-weight: 600; }
.effect { margin-top: 2px; color: var(--muted); }
.fix { margin-top: 16px; padding: 8px 12px; border-radius: 6px; background: var(--good-fill); }
.source { margin-bottom: 4px; padding: 8px 0; }
.source > * { display: block; padding: 0 12px 0 56px; text-indent: -56px; }
.source > ::before { content: attr(data-line); display: inline-block; width: 56px; padding-right: 14px; box-sizing: border-box; color: var(--muted); text-align: right; text-indent: 0; }
.source mark { background: var(--bad-fill); color: inherit; box-shadow: inset 3px 0 var(--bad); }
.screenshots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(260px, 100%), 1fr)); gap: 0 24px; }
figure { margin: 0; }
figure img { display: block; max-width: 100%; max-height: 420px; border: 1px solid var(--line); border-radius: 6px; }
.timelines { display: flex; flex-wrap: wrap; gap: 0 24px; }
.timelines > :first-child { flex: 2 1 260px; }
.timelines > :last-child { flex: 3 1 380px; }
details { margin-bottom: 8px; padding: 8px 18px; }
summary { cursor: pointer; }
.not-swept li { margin-bottom: 4px; }
article[popover] { width: min(860px, 100vw - 16px); max-height: 90vh; margin: auto; }
::backdrop { background: #0008; }
ul, ol { margin: 0; padding: 0; list-style: none; }
.combinations li { display: grid; grid-template-columns: 110px 1fr; gap: 12px; align-items: center; margin-bottom: 6px; }
.timeline li { display: grid; grid-template-columns: 56px 64px 1fr; gap: 10px; align-items: baseline; padding: 2px 0; font-size: 14px; }
.timeline li > :first-child { text-align: right; white-space: nowrap; }
.track { position: relative; height: 10px; border-radius: 3px; background: var(--page); }
.track span { position: absolute; min-width: 4px; height: 100%; border-radius: 3px; background: var(--good); }
.track .faulted { background: var(--bad); }
@media (max-width: 1200px) {
  table, tbody, tbody th { display: block; }
  thead, td.empty { display: none; }
  tbody tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(88px, 1fr)); padding: 6px 8px 10px; }
  tbody tr:first-child { border: 0; }
  tbody th:first-child { grid-column: 1 / -1; padding-left: 4px; }
  td::before { content: attr(data-fault); display: block; color: var(--muted); font-size: 12px; }
}
`;
