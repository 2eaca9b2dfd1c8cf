export const PAGE_STYLE = `
:root { color-scheme: light dark; --page: #fff; --text: #1f2328; --muted: #59636e; --line: #d1d9e0; --panel: #f6f8fa;
  --link: #0969da; --high: #cf222e; --medium: #8a5c00; --low: #0969da; --good: #1a7f37 }
@media (prefers-color-scheme: dark) { :root { --page: #15181d; --text: #e6edf3; --muted: #9ba4ae; --line: #3d444d;
  --panel: #1e232a; --link: #58a6ff; --high: #ff7b72; --medium: #d9a93a; --low: #79c0ff; --good: #56d364 } }
* { box-sizing: border-box }
body { max-width: 60rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.6rem } h2 { margin: 2.2rem 0 .7rem; font-size: 1.15rem } h3, h4, h5, h6 { font-size: 1rem }
p { margin: .5rem 0 } a { color: var(--link) } img { max-width: 100% }
code, pre { font: 13px/1.5 ui-monospace, Consolas, monospace }
pre { margin: .5rem 0; padding: .6rem .8rem; border-radius: 6px; background: var(--panel); white-space: pre-wrap }
:not(pre) > code { padding: .1em .3em; border-radius: 4px; background: var(--panel) }
summary { cursor: pointer } section > details { margin: .4rem 0 }
.muted, dt, th { color: var(--muted) }
.verdict { margin-top: 1.2rem; font-size: 1.1rem }
.tag { --tone: var(--muted); padding: 0 .55em; border: 1px solid; border-radius: 1em; color: var(--tone); font-size: .8rem;
  font-weight: 400; white-space: nowrap; vertical-align: middle }
.high, .errored, .failed { --tone: var(--high) } .medium, .stopped { --tone: var(--medium) }
.low, .running { --tone: var(--low) } .completed { --tone: var(--good) }
.finding { margin: .8rem 0; padding: .7rem 1rem; border: 1px solid var(--line); border-left: 4px solid var(--tone); border-radius: 6px }
.finding header { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center }
.finding .headline { font-weight: 600 }
.finding dl { display: grid; grid-template-columns: fit-content(10rem) 1fr; gap: .2rem 1rem; margin: .5rem 0 0 }
.finding dt { overflow-wrap: normal } dd { margin: 0; min-width: 0 } dd > :first-child { margin-top: 0 } dd > :last-child { margin-bottom: 0 }
.figures { display: flex; flex-wrap: wrap; gap: .6rem; margin: 0 }
.figures div { flex: 1 1 8rem; padding: .5rem .8rem; border-radius: 6px; background: var(--panel) }
.figures dt { font-size: .85rem } .figures dd { font-size: 1.2rem; font-weight: 600 }
.sideways { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .93rem; overflow-wrap: break-word }
th, td { padding: .35rem .8rem .35rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
th { font-weight: 500 } td pre { overflow-wrap: anywhere }
.asks td:first-child { width: 50% } .asks td + td { white-space: nowrap }
.asks :is(th, td):nth-child(n + 3) { text-align: right; font-variant-numeric: tabular-nums }
svg { display: block; max-width: 100%; height: auto; font-size: 13px } svg text { fill: var(--text) }
.frame rect { fill: var(--panel); stroke: var(--line) }
svg .phase { font-weight: 600; stroke: var(--panel); stroke-width: 6; paint-order: stroke }
.tile rect { fill: var(--page); stroke: var(--tone, var(--muted)) } .tile.idle rect { stroke-dasharray: 4 3 }
.tile .facts, .tile.read .name { fill: var(--muted) } .tile .facts { font-size: 12px }
polyline { fill: none; stroke: var(--muted); stroke-width: 1.3; marker-end: url(#tip) } marker path { fill: var(--muted) }
polyline:not(.data) { stroke-dasharray: 4 3 }
@media print { .finding, tr { break-inside: avoid } }
`;
