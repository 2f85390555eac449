/** Migration n takes a database from version n − 1 to n. A released one is never changed: add another. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE sessions (
     id TEXT PRIMARY KEY,
     project TEXT NOT NULL,
     cwd TEXT NOT NULL,
     title TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     updated_at INTEGER NOT NULL,
     message_count INTEGER NOT NULL DEFAULT 0,
     hidden INTEGER NOT NULL DEFAULT 0,
     parent_id TEXT,
     forked_at_index INTEGER,
     lesson_id TEXT,
     outcome TEXT NOT NULL DEFAULT 'unlabeled',
     outcome_source TEXT,
     outcome_note TEXT
   );
   CREATE INDEX sessions_by_project ON sessions (project, updated_at);
   CREATE INDEX sessions_by_time ON sessions (updated_at);

   CREATE TABLE entries (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     seq INTEGER NOT NULL,
     role TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     data TEXT NOT NULL,
     UNIQUE (session_id, seq)
   );
   CREATE INDEX entries_by_role ON entries (session_id, role, seq);

   CREATE TABLE session_values (
     session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     key TEXT NOT NULL,
     value TEXT NOT NULL,
     PRIMARY KEY (session_id, key)
   ) WITHOUT ROWID;

   CREATE TABLE leases (
     session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
     pid INTEGER NOT NULL,
     started TEXT NOT NULL
   );

   CREATE TABLE rules (project TEXT NOT NULL, rule TEXT NOT NULL, effect TEXT NOT NULL, PRIMARY KEY (project, rule));
   CREATE TABLE prompts (id INTEGER PRIMARY KEY, project TEXT NOT NULL, text TEXT NOT NULL);
   CREATE INDEX prompts_by_project ON prompts (project, id);
   CREATE TABLE known (key TEXT PRIMARY KEY, value TEXT NOT NULL);`,

  `CREATE TABLE facts (id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, noted TEXT NOT NULL, text TEXT NOT NULL);
   CREATE INDEX facts_by_owner ON facts (owner);
   CREATE TABLE topics (owner TEXT NOT NULL, name TEXT NOT NULL, notes TEXT NOT NULL, PRIMARY KEY (owner, name));

   -- How far each session has been indexed and embedded. Saving a message only marks it stale.
   CREATE TABLE indexed (
     number INTEGER PRIMARY KEY AUTOINCREMENT,
     session_id TEXT NOT NULL UNIQUE REFERENCES sessions ON DELETE CASCADE,
     stale INTEGER NOT NULL DEFAULT 1,
     next_seq INTEGER NOT NULL DEFAULT 0,
     passages INTEGER NOT NULL DEFAULT 0,
     embedded INTEGER NOT NULL DEFAULT 0,
     model TEXT,
     dimensions INTEGER
   );
   CREATE INDEX indexed_stale ON indexed (number) WHERE stale;
   INSERT INTO indexed (session_id) SELECT id FROM sessions ORDER BY updated_at;
   CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN
     INSERT INTO indexed (session_id) VALUES (new.id);
   END;
   CREATE TRIGGER session_changed AFTER UPDATE OF title, message_count ON sessions
   WHEN new.title != old.title OR new.message_count != old.message_count BEGIN
     UPDATE indexed SET stale = 1 WHERE session_id = new.id AND NOT stale;
   END;

   -- A passage's id is its session's number shifted 20 bits, plus its place: 0 for the title, then 1, 2, …
   CREATE TABLE passages (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
   CREATE VIRTUAL TABLE words USING fts5 (
     text, content = '', contentless_delete = 1, prefix = '1 2', tokenize = 'unicode61 remove_diacritics 2'
   );
   CREATE TABLE sketches (id INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, bits BLOB NOT NULL);
   CREATE TABLE vectors (id INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, bytes BLOB NOT NULL);
   CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
     DELETE FROM words WHERE rowid = old.id;
   END;
   CREATE TRIGGER session_removed AFTER DELETE ON indexed BEGIN
     DELETE FROM passages WHERE id BETWEEN old.number << 20 AND (old.number << 20) + old.passages;
   END;`,

  `CREATE TABLE usage (
     project TEXT NOT NULL,
     day TEXT NOT NULL,
     model TEXT NOT NULL,
     input INTEGER NOT NULL,
     output INTEGER NOT NULL,
     cached INTEGER NOT NULL,
     cost REAL,
     PRIMARY KEY (project, day, model)
   ) WITHOUT ROWID;

   -- From the replies saved so far. A fork's copy of one has the same time and text, and counts once.
   INSERT INTO usage
   SELECT project, date(created_at / 1000, 'unixepoch', 'localtime') AS day, model,
     total(used ->> 'input'), total(used ->> 'output'), total(used ->> 'cached'), sum(used ->> 'cost')
   FROM (
     SELECT DISTINCT replace(project, '#ask', '') AS project, entries.created_at, seq, data -> 'usage' AS used,
       (data ->> '$.origin.provider') || '/' || (data ->> '$.origin.model') AS model
     FROM entries JOIN sessions ON sessions.id = session_id
     WHERE role = 'assistant' AND json_valid(data)
   )
   WHERE used IS NOT NULL AND model IS NOT NULL
   GROUP BY project, day, model;`,

  `-- The passages again, by the stems of their English words. Those indexed so far wait in unstemmed for a search.
   CREATE VIRTUAL TABLE stems USING fts5 (
     text, content = '', contentless_delete = 1, detail = none, tokenize = 'porter unicode61 remove_diacritics 2'
   );
   CREATE TABLE unstemmed (id INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE);
   INSERT INTO unstemmed SELECT id FROM passages;
   CREATE TRIGGER passage_unstemmed AFTER DELETE ON passages BEGIN
     DELETE FROM stems WHERE rowid = old.id;
   END;`,
];
