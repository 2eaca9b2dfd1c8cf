import { FORMAT_VERSION } from "./format";

export const PAGE_BYTES = 16384;

/** `dwf_event` is the record. The rest are views of it, for people who open the file themselves. */
export const SCHEMA = `
PRAGMA page_size = ${PAGE_BYTES};
PRAGMA user_version = ${FORMAT_VERSION};

CREATE TABLE dwf_event (
  seq INTEGER PRIMARY KEY,
  checksum TEXT NOT NULL,
  body TEXT NOT NULL
);

CREATE TABLE dwf_fold (last_seq INTEGER NOT NULL);
INSERT INTO dwf_fold VALUES (0);

CREATE VIEW dwf_typed_event AS
SELECT seq, json_extract(body, '$.type') AS type, json_extract(body, '$.at') AS at, body FROM dwf_event;

CREATE VIEW dwf_run AS
SELECT json_extract(ending.body, '$.runId') AS run_id,
  json_extract(launch.body, '$.name') AS name,
  json_extract(launch.body, '$.scriptHash') AS script_hash,
  json_extract(launch.body, '$.script.source') AS source,
  json_extract(launch.body, '$.args') AS args,
  json_extract(launch.body, '$.resumedFrom') AS resumed_from,
  coalesce(json_extract(ending.body, '$.status'), 'running') AS status,
  json_extract(ending.body, '$.reason') AS reason,
  json_extract(ending.body, '$.value') AS value,
  (SELECT coalesce(sum(json_extract(body, '$.tokens')), 0) FROM dwf_typed_event WHERE type = 'usage-updated') AS tokens
FROM dwf_typed_event AS launch, dwf_event AS ending
WHERE launch.type = 'run-launched'
  AND ending.seq = (SELECT max(seq) FROM dwf_typed_event WHERE type IN ('run-started', 'run-settled'));

CREATE VIEW dwf_actor AS
SELECT json_extract(body, '$.actorId') AS actor_id,
  json_extract(body, '$.name') AS name,
  json_extract(body, '$.persona') AS persona
FROM dwf_typed_event WHERE type = 'actor-created';

CREATE VIEW dwf_node AS
SELECT json_extract(body, '$.nodeId') AS node_id,
  max(json_extract(body, '$.input.kind')) AS kind,
  max(json_extract(body, '$.inputHash')) AS input_hash,
  max(json_extract(body, '$.input')) AS input,
  CASE max(json_extract(body, '$.outcome.ok')) WHEN 1 THEN 'completed' WHEN 0 THEN 'failed'
    ELSE CASE max(type) WHEN 'node-settled' THEN 'settled' ELSE 'open' END END AS status,
  max(json_extract(body, '$.outcome.value')) AS result
FROM dwf_typed_event WHERE type IN ('node-queued', 'node-settled') GROUP BY 1 ORDER BY min(seq);

CREATE VIEW dwf_transcript AS
SELECT seq, json_extract(body, '$.actorId') AS actor_id,
  json_extract(body, '$.nodeId') AS node_id,
  json_extract(body, '$.entry') AS entry
FROM dwf_typed_event WHERE type = 'node-progress';
`;
