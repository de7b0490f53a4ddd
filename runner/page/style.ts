/** The report's style sheet. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1c2330; --soft: #5b6576; --line: #dfe3ea; --hover: #eef2f8;
  --accent: #2557c7; --good: #0b7a55; --bad: #c2410c; --warn: #946200;
  --removed: #fde0d5; --added: #cdf0df; --notice: #fff5db;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #12161d; --card: #1a202a; --ink: #e4e8ef; --soft: #9aa5b6; --line: #2f3847; --hover: #242c39;
    --accent: #85acff; --good: #4cc79a; --bad: #ff9466; --warn: #e8b84a;
    --removed: #5c2c1c; --added: #17493a; --notice: #3a3014;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: 56px; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
header, main, footer, nav > div, noscript { display: block; max-width: 1240px; margin: 0 auto; padding: 0 24px; }
header { padding-top: 24px; padding-bottom: 14px; }
footer { padding: 24px; color: var(--soft); font-size: 13px; }
h1 { margin: 0; font-size: 28px; letter-spacing: -.02em; overflow-wrap: anywhere; }
h2 { margin: 26px 0 10px; font-size: 19px; }
h3 { margin: 0; font-size: 15px; overflow-wrap: anywhere; }
h4 { margin: 18px 0 6px; font-size: 14px; }
p { margin: 6px 0; overflow-wrap: anywhere; }
header p { max-width: 900px; color: var(--soft); }
code, pre { font: 12.5px/1.5 ui-monospace, monospace; overflow-wrap: anywhere; }
nav { position: sticky; top: 0; z-index: 3; background: var(--page); border-bottom: 1px solid var(--line); }
nav > div { display: flex; gap: 22px; overflow-x: auto; }
nav a { padding: 9px 0; color: var(--soft); font-weight: 550; text-decoration: none; white-space: nowrap; }
nav a:hover { color: var(--accent); }
.card { margin-bottom: 14px; padding: 16px 18px; background: var(--card); border: 1px solid var(--line); border-radius: 8px; min-width: 0; }
.notice { max-width: none; padding: 8px 12px; background: var(--notice); color: var(--ink); border-radius: 6px; }
.soft, .notes { color: var(--soft); font-size: 13px; }
.notes { margin: 10px 0 0; padding: 0; list-style: none; overflow-wrap: anywhere; }
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 14px; margin-bottom: 10px; }
.controls h3 { margin-right: auto; }
label { display: inline-flex; align-items: center; gap: 6px; max-width: 100%; color: var(--soft); font-size: 13px; white-space: nowrap; }
button, select, input { font: inherit; color: var(--ink); }
select, input[type=search], .button { min-width: 0; max-width: 100%; padding: 4px 9px; font-size: 13px; background: var(--card); border: 1px solid var(--line); border-radius: 6px; }
button { padding: 0; background: none; border: 0; cursor: pointer; color: inherit; text-align: inherit; }
.button:hover { background: var(--hover); }
.link { color: var(--accent); font-size: 13px; }
.link:hover, td button:hover, th button:hover { text-decoration: underline; }
.scroll { max-height: 72vh; overflow: auto; }
table { width: 100%; border-collapse: separate; border-spacing: 0; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 8px; text-align: left; vertical-align: top; border-bottom: 1px solid var(--line); }
thead { position: sticky; top: 0; z-index: 1; background: var(--card); }
thead th { font-size: 13px; font-weight: 600; white-space: nowrap; }
thead tr:last-child th { border-bottom-color: var(--soft); }
th.group { text-align: center; }
tbody tr:hover { background: var(--hover); }
th[aria-sort=ascending] button::before { content: '▴ '; }
th[aria-sort=descending] button::before { content: '▾ '; }
.results td { white-space: nowrap; }
.count, .score, .difference { text-align: right; white-space: nowrap; }
.difference { padding-right: 4px; }
td.difference, td.count { color: var(--soft); }
.mark { display: inline-block; text-align: left; }
.difference .mark { width: 1.7em; }
.score .mark { width: 0; }
.best { font-weight: 700; }
.good, .done { color: var(--good); } .bad, .failed, .undefined { color: var(--bad); }
.stale, .accepted { color: var(--warn); } .running, .changed { color: var(--accent); } .missing { color: var(--soft); }
.state { white-space: nowrap; }
.state::before { content: ''; display: inline-block; width: 8px; height: 8px; margin-right: 6px; border-radius: 50%; background: currentColor; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 270px), 1fr)); gap: 14px 22px; }
.effects .charts { grid-template-columns: repeat(auto-fit, minmax(min(100%, 196px), 1fr)); }
figure { margin: 0; min-width: 0; max-width: 720px; }
figcaption { display: flex; justify-content: space-between; gap: 8px; font-size: 13px; font-weight: 600; overflow-wrap: anywhere; }
figcaption .link { font-weight: 400; font-size: 12px; white-space: nowrap; }
figure svg { display: block; --plot-background: var(--card) !important; }
.matrix { overflow: auto; max-height: 90vh; } .matrix svg { max-width: none !important; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin-bottom: 8px; font-size: 13px; overflow-wrap: anywhere; }
.legend i { display: inline-block; width: 14px; height: 3px; margin-right: 6px; vertical-align: middle; }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 2px 22px; padding: 10px 0; border-top: 1px solid var(--line); }
.line { display: grid; grid-template-columns: 74px minmax(0, 1fr); gap: 8px; align-items: baseline; }
.pair > :last-child > .line { grid-template-columns: auto minmax(0, 1fr); }
.pair > .head { grid-column: 1 / -1; }
.text { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.65; }
del, ins { text-decoration: none; border-radius: 3px; }
del { background: var(--removed); } ins { background: var(--added); }
::highlight(found) { background: #ffdf5e; color: #1c2330; }
summary { cursor: pointer; overflow-wrap: anywhere; }
details { margin: 6px 0; } details > .card { margin-top: 6px; padding-top: 0; }
.facts th { width: 30%; color: var(--soft); font-weight: 400; }
.facts td, .facts th, .plain td { overflow-wrap: break-word; font-size: 13px; }
.facts td { white-space: pre-wrap; overflow-wrap: anywhere; }
.pipeline { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 1fr); gap: 14px; align-items: start; }
.pipeline > :last-child { position: sticky; top: 56px; }
.drawing { overflow-x: auto; } .drawing svg { display: block; margin: auto; }
.node { cursor: pointer; } .node > .box { fill: var(--card); stroke: var(--line); stroke-width: 1.5; }
.node:hover > .box, .node.chosen > .box { stroke: var(--accent); }
.node text { fill: var(--ink); font-size: 13px; } .node text.soft { fill: var(--soft); font-size: 11px; }
.edge { fill: none; stroke: var(--soft); opacity: .5; } .edge.chosen { stroke: var(--accent); stroke-width: 1.6; opacity: 1; }
dialog { width: min(860px, 96vw); max-width: 96vw; max-height: 90vh; padding: 18px 22px; background: var(--card); color: var(--ink); border: 1px solid var(--line); border-radius: 10px; }
dialog::backdrop { background: #0007; }
@media (max-width: 760px) {
  header, main, nav > div { padding-left: 12px; padding-right: 12px; }
  nav > div { gap: 14px; font-size: 14px; }
  .card, dialog { padding: 12px; }
  .pair, .pipeline { grid-template-columns: minmax(0, 1fr); }
  .line, .pair > :last-child > .line { grid-template-columns: 62px minmax(0, 1fr); }
}
@media print {
  nav, .button, .link, input { display: none; }
  .scroll { max-height: none; overflow: visible; }
  figure, .pair { break-inside: avoid; }
}
`;
