CREATE TABLE conversations (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    updated REAL NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0,
    leaf INTEGER,
    options TEXT NOT NULL
);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations,
    parent INTEGER,
    created REAL NOT NULL,
    tokens INTEGER NOT NULL,
    server TEXT NOT NULL,
    indexed INTEGER NOT NULL,
    unreviewed TEXT,
    body TEXT NOT NULL
);
CREATE INDEX entries_as_tree ON entries (conversation, id, parent, tokens, server, unreviewed);
CREATE INDEX entries_under_way ON entries (id) WHERE NOT indexed;
CREATE VIRTUAL TABLE search USING fts5 (text, content = '', columnsize = 0, tokenize = 'trigram');

CREATE TABLE lines (
    line TEXT PRIMARY KEY, used REAL NOT NULL, conversation INTEGER REFERENCES conversations ON DELETE CASCADE
);
CREATE TABLE uses (word TEXT PRIMARY KEY, used REAL NOT NULL);
CREATE TABLE earlier_values (
    word TEXT,
    argument TEXT,
    value TEXT,
    used REAL NOT NULL,
    conversation INTEGER REFERENCES conversations ON DELETE CASCADE,
    PRIMARY KEY (word, argument, value)
);

CREATE TABLE pins (word TEXT PRIMARY KEY, body TEXT NOT NULL, conversation INTEGER);
CREATE TABLE tool_pins (word TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE TABLE grants (
    key TEXT PRIMARY KEY,
    label TEXT NOT NULL,
    given REAL NOT NULL,
    body TEXT NOT NULL,
    conversation INTEGER REFERENCES conversations ON DELETE CASCADE
);
CREATE TABLE decisions (at REAL NOT NULL, word TEXT NOT NULL, decision TEXT NOT NULL);
CREATE TABLE blobs (digest BLOB PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE media (
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    place INTEGER NOT NULL,
    digest BLOB NOT NULL REFERENCES blobs,
    PRIMARY KEY (entry, place)
);
DELETE FROM search_data;
INSERT INTO conversations VALUES (1798889446200587, 'Sample', 1.79888944620384383203e+09, 0, 0, 6, '{"provider": "p", "model": "m", "system": "", "system_is_imported": false, "tools": ["s"]}');
INSERT INTO entries VALUES (1, 1798889446200587, NULL, 1.79888944620067071913e+09, 37, 's', 1, NULL, '{"kind": "inserted", "word": "/s:p", "server": "s", "arguments": {"a": "\u5ba1\u67e5"}, "messages": [{"role": "user", "content": {"type": "text", "text": "\u8bf7\u5ba1\u67e5"}}, {"role": "user", "content": {"type": "image", "data": "", "mimeType": "image/png"}}, {"role": "user", "content": {"type": "resource", "resource": {"uri": "x://a", "text": "data", "mimeType": "text/plain"}}}], "findings": [{"rule": "e-mail", "severity": "note", "message": "An e-mail address"}], "approved_at": 1798000000.0, "by_grant": false}');
INSERT INTO entries VALUES (2, 1798889446200587, 1, 1.7988894462015509605e+09, 0, '', 1, NULL, '{"kind": "reply", "text": "", "model": "m", "ending": "complete", "note": "", "reasoning": "Hm", "calls": [{"id": "id0", "name": "s__add", "arguments": "{\"n\": 1}"}], "tokens": 9, "echo": {}}');
INSERT INTO entries VALUES (3, 1798889446200587, 2, 1.79888944620208787923e+09, 33, 's', 1, NULL, '{"kind": "tool", "call": {"id": "id0", "name": "s__add", "arguments": "{\"n\": 1}"}, "server": "s", "tool": "add", "outcome": "done", "note": "", "messages": [{"role": "user", "content": {"type": "text", "text": "2"}}], "findings": []}');
INSERT INTO entries VALUES (4, 1798889446200587, 3, 1.79888944620269918437e+09, 1, '', 1, NULL, '{"kind": "reply", "text": "Half", "model": "m", "ending": "failed", "note": "Cut", "reasoning": "", "calls": [], "tokens": 0, "echo": {}}');
INSERT INTO entries VALUES (5, 1798889446200587, 3, 1.79888944620319676404e+09, 2, '', 1, NULL, '{"kind": "reply", "text": "Whole", "model": "m", "ending": "complete", "note": "", "reasoning": "", "calls": [], "tokens": 0, "echo": {}}');
INSERT INTO entries VALUES (6, 1798889446200587, 5, 1.79888944620375609397e+09, 2, '', 1, NULL, '{"kind": "typed", "text": "Thanks", "by_host": false}');
INSERT INTO blobs VALUES (X'6E78E6B6117962C69124C4E7EADAD90A77BE87B2EF290C94725B464A88D65A2C', X'89504E470D0A1A0A0000000D4948445200000001000000010802000000907753DE0000000C49444154789C633008BF0A000217015DB4F46BDB0000000049454E44AE426082');
INSERT INTO media VALUES (1, 1, X'6E78E6B6117962C69124C4E7EADAD90A77BE87B2EF290C94725B464A88D65A2C');
INSERT INTO lines VALUES ('/s:p 审查', 1.79888944620460510251e+09, 1798889446200587);
INSERT INTO uses VALUES ('/s:p', 1.79888944620427894587e+09);
INSERT INTO earlier_values VALUES ('/s:p', 'a', '审查', 1.79888944620427894587e+09, 1798889446200587);
INSERT INTO decisions VALUES (1.79888944620473313334e+09, '/s:p', 'approved');
INSERT INTO search_data VALUES (1, X'062F');
INSERT INTO search_data VALUES (10, X'000000000105050005010101020101030101040101050101');
INSERT INTO search_data VALUES (137438953473, X'000000A9043020206401020F02022F73010202020264610102100205C2B7E8AFB701020701032F733A01020301033A70200102050103617461010212010364617401021101047020C2B70102060103733A7001020401037461200102130104C2B7202001020E0305E5AEA1C2B701020A0305E69FA5C2B701020C0305E8AFB7C2B70102080108E5AEA1C2B7E69FA501020B0106E69FA5C2B72001020D0108E8AFB7C2B7E5AEA1010209040807070A08080808090808090A0A0A0D0B');
INSERT INTO search_data VALUES (274877906945, X'0000006F043020317D03020C0202322003020F0202616403020202027B220302060103223A2003020A02026E220302080103317D2003020D01033A203103020B0103616464030203010364207B0302050202642003020401036E223A03020901037B226E03020701037D203203020E0408070707080708080808070808');
INSERT INTO search_data VALUES (412316860417, X'0000002404302068610402020103616C66040204010368616C04020301036C662004020504080808');
INSERT INTO search_data VALUES (549755813889, X'0000002C04302077680502020103686F6C05020401036C652005020601036F6C65050205010377686F0502030408080808');
INSERT INTO search_data VALUES (687194767361, X'0000003404302074680602020103616E6B060205010368616E06020401036B732006020701036E6B730602060103746861060203040808080808');
INSERT INTO search_idx VALUES (1, X'', 2);
INSERT INTO search_idx VALUES (2, X'', 2);
INSERT INTO search_idx VALUES (3, X'', 2);
INSERT INTO search_idx VALUES (4, X'', 2);
INSERT INTO search_idx VALUES (5, X'', 2);
PRAGMA user_version = 2;
