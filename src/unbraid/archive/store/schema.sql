-- Version 1. docs/archive.md describes the tables that people may query.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
INSERT INTO settings VALUES ('revision', '0'), ('salt', '"' || hex(randomblob(16)) || '"');

CREATE TABLE channels (name TEXT NOT NULL UNIQUE);

CREATE TABLE messages (
    key INTEGER PRIMARY KEY,
    position INTEGER NOT NULL,  -- consecutive in the channel, from any number
    instant REAL,               -- seconds since 1970; a time with no zone counts as UTC
    as_of REAL,                 -- the last instant of the export that gave this version
    text TEXT NOT NULL,
    id TEXT NOT NULL,
    channel TEXT NOT NULL,
    speaker TEXT,
    time TEXT,
    kind TEXT NOT NULL,
    reply_to TEXT,
    thread_root TEXT,
    speaker_id TEXT,
    permalink TEXT,
    single_thread INTEGER NOT NULL,
    thread_title TEXT,
    parent TEXT,
    source TEXT,
    confidence REAL,
    relation TEXT,
    thread TEXT,                -- null until it has been analysed
    topic TEXT
);
CREATE UNIQUE INDEX messages_by_id ON messages (id, channel);
CREATE INDEX messages_in_order ON messages (channel, position);
CREATE INDEX messages_by_thread ON messages (channel, thread, position);
CREATE INDEX messages_by_reply ON messages (reply_to, channel) WHERE reply_to IS NOT NULL;
CREATE INDEX messages_by_root ON messages (thread_root, channel) WHERE thread_root IS NOT NULL;
CREATE INDEX notices_in_order ON messages (channel, position) WHERE kind = 'system';

CREATE TABLE threads (
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    size INTEGER NOT NULL,
    people INTEGER NOT NULL,
    speakers TEXT NOT NULL,     -- the first five, as JSON
    first_time TEXT,
    last_time TEXT,
    first_instant REAL,
    last_instant REAL,
    permalink TEXT,
    UNIQUE (channel, id)
);
CREATE INDEX threads_by_start ON threads (first_instant);
CREATE INDEX threads_by_end ON threads (last_instant);
CREATE INDEX threads_by_size ON threads (size);
CREATE INDEX threads_by_people ON threads (people, size);
CREATE INDEX threads_by_channel ON threads (channel, last_instant);

CREATE TABLE topics (
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    number INTEGER NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (channel, thread, number)
) WITHOUT ROWID;

CREATE TABLE requests (
    key INTEGER PRIMARY KEY,    -- that of its message
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    thread TEXT NOT NULL,
    time TEXT,
    instant REAL,
    status TEXT NOT NULL,       -- with corrections applied
    found TEXT NOT NULL,        -- without them
    confidence REAL NOT NULL,
    replies INTEGER NOT NULL,
    answer TEXT,
    seconds_to_answer REAL,
    confirmation TEXT
);
CREATE INDEX requests_by_thread ON requests (channel, thread, status);
CREATE INDEX requests_by_status ON requests (status, instant);

CREATE TABLE corrections (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,         -- relink, split, solved or no-request
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    parent TEXT,
    made TEXT NOT NULL
);
CREATE INDEX corrections_by_message ON corrections (channel, id);

-- The rest is unbraid's own.

CREATE TABLE days (channel TEXT, day TEXT, messages INTEGER, PRIMARY KEY (channel, day)) WITHOUT ROWID;

-- A window runs to the start of the next. Its digest is null while it waits for the models.
CREATE TABLE windows (channel TEXT NOT NULL, position INTEGER NOT NULL, digest BLOB);
CREATE INDEX windows_in_order ON windows (channel, position);

CREATE TABLE decisions (
    key INTEGER PRIMARY KEY,
    parent TEXT,
    confidence REAL NOT NULL,
    relation TEXT,
    opens_topic INTEGER NOT NULL
);
-- The digest is that of the text which the encoder read.
CREATE TABLE vectors (key INTEGER PRIMARY KEY, digest BLOB NOT NULL, vector BLOB NOT NULL);

-- Salted hashes: of the versions that an edit replaced, of who was forgotten, and of pseudonymised names.
CREATE TABLE superseded (digest BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE forgotten (digest BLOB PRIMARY KEY, removal INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE pseudonyms (digest BLOB PRIMARY KEY, number INTEGER NOT NULL) WITHOUT ROWID;

-- A passage never changes: it is replaced by one with a new key.
CREATE TABLE passages (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    members TEXT NOT NULL,      -- the keys of its messages, as JSON
    first_time TEXT,
    last_time TEXT,
    first_instant REAL,
    last_instant REAL
);
CREATE INDEX passages_by_thread ON passages (channel, thread);
CREATE INDEX passages_by_date ON passages (last_instant, last_time, first_instant, first_time);
CREATE TABLE passage_vectors (key INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE passage_speakers (
    passage INTEGER NOT NULL,
    speaker TEXT NOT NULL,
    folded TEXT NOT NULL,
    messages INTEGER NOT NULL,
    PRIMARY KEY (passage, speaker)
) WITHOUT ROWID;
CREATE INDEX passages_by_speaker ON passage_speakers (folded, messages);
CREATE VIRTUAL TABLE passage_words USING fts5 (
    words, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co So Sm' separators '+<=>|~'"
);
