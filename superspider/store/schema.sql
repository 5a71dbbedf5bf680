-- The tables of facts are not here: they are made from the fact classes.
-- Any change to this file needs a step in migrations.py.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;  -- See meta.py.
CREATE TABLE hosts (host TEXT PRIMARY KEY) WITHOUT ROWID;  -- Those of the site.
-- The hosts that the user named, and whether each was public when first looked up.
CREATE TABLE named_hosts (host TEXT PRIMARY KEY, public INTEGER) WITHOUT ROWID;

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    address TEXT NOT NULL UNIQUE,
    internal INTEGER NOT NULL,
    -- seen: not yet decided. deferred: skipped, unless a better way to it turns up.
    -- file: a robots.txt or a sitemap, here only to carry findings.
    state TEXT NOT NULL DEFAULT 'seen' 
        CHECK (state IN ('seen', 'queued', 'done', 'deferred', 'skipped', 'file')),
    skip TEXT,
    listed INTEGER,  -- Its place among the URLs that the user gave.
    turn INTEGER,  -- Its place in breadth-first order. Outside URLs are counted apart.
    depth INTEGER,  -- As known when it was queued. The final one is in graph.
    via INTEGER,  -- The URL that led to it first.
    hops INTEGER NOT NULL DEFAULT 0,  -- Redirects that led straight to it.
    cookies TEXT,  -- Those of its redirect chain, until they are passed on. None with a login.
    revisit INTEGER NOT NULL DEFAULT 0,
    wanted INTEGER NOT NULL DEFAULT 0,  -- It is read although it is outside.
    gate INTEGER NOT NULL DEFAULT 0,  -- It sets a cookie and sends the visitor back.
    profile_id INTEGER  -- Set once it is judged. Only then is it a row of the reports.
);
CREATE INDEX urls_by_turn ON urls (turn) WHERE internal AND turn NOT NULL;

CREATE INDEX redirect_by_target ON redirect (redirect_url) WHERE redirect_url NOT NULL;

CREATE TABLE queue (
    lane TEXT NOT NULL,
    turn INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    is_resource INTEGER NOT NULL DEFAULT 0,  -- It waits while there is a page to fetch.
    PRIMARY KEY (lane, turn)
) WITHOUT ROWID;

CREATE TABLE link_rows (
    source_id INTEGER NOT NULL,
    ordinal INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    form_id INTEGER NOT NULL,
    anchor_or_id NOT NULL,  -- The text, or its id in anchors.
    line INTEGER NOT NULL,  -- 0 for a header.
    PRIMARY KEY (source_id, ordinal)
) WITHOUT ROWID;
CREATE TABLE link_forms (
    id INTEGER PRIMARY KEY, kind TEXT, rel TEXT, position TEXT, UNIQUE (kind, rel, position)
);
CREATE TABLE anchors (id INTEGER PRIMARY KEY, anchor TEXT NOT NULL);  -- One may be here twice.
-- Subqueries, unlike joins, cost nothing where they are not read, and change no query's plan.
CREATE VIEW links AS SELECT source_id, ordinal, target_id,
    (SELECT kind FROM link_forms WHERE id = form_id) AS kind,
    CAST(iif(typeof(anchor_or_id) = 'text', anchor_or_id,
        (SELECT anchor FROM anchors WHERE id = anchor_or_id)) AS TEXT) AS anchor,
    (SELECT rel FROM link_forms WHERE id = form_id) AS rel,
    (SELECT position FROM link_forms WHERE id = form_id) AS position,
    line FROM link_rows;

CREATE TABLE texts (hash TEXT PRIMARY KEY, body BLOB NOT NULL, minhash BLOB);  -- UTF-8, zlib.
CREATE TABLE sources (url_id INTEGER PRIMARY KEY, body BLOB NOT NULL);  -- As received, zlib.

CREATE TABLE robots_files (
    origin TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    status_code INTEGER,
    problem TEXT,
    body BLOB NOT NULL
);

CREATE TABLE sitemaps (
    id INTEGER PRIMARY KEY,
    address TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,  -- given, robots.txt, usual path, index or redirect.
    parent_id INTEGER,
    guessed INTEGER NOT NULL,  -- Reached only from a usual path, so that its absence is no fault.
    hops INTEGER NOT NULL,
    done INTEGER NOT NULL DEFAULT 0,
    status_code INTEGER,
    redirect_url TEXT,
    format TEXT,
    entries INTEGER,
    size_bytes INTEGER,
    problem TEXT,
    has_ignored_fields INTEGER,
    incomplete INTEGER NOT NULL DEFAULT 0,  -- It may list pages that we did not see.
    faults TEXT  -- JSON: the kind, sentence, number and first entry of each. Null if not looked for.
);

CREATE TABLE sitemap_entries (
    id INTEGER PRIMARY KEY,
    sitemap_id INTEGER NOT NULL,
    url_id INTEGER,  -- Null if what is written is no address.
    written TEXT,  -- Null if it is the address.
    lastmod TEXT,
    hreflang TEXT,  -- Not null for an alternate of a page, which lists nothing.
    page_id INTEGER
);

-- Requests made to test the site, not because a page named them. Redirects are followed in place.
CREATE TABLE probes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    at TEXT NOT NULL,
    hops INTEGER NOT NULL DEFAULT 0,
    cookies TEXT,
    done INTEGER NOT NULL DEFAULT 0,
    problem TEXT,  -- Why it proves nothing.
    status_code INTEGER,
    status TEXT,
    kind TEXT,
    noindex INTEGER,
    nofollow INTEGER,
    canonical TEXT,
    text_hash TEXT,
    word_count INTEGER,
    internal_links INTEGER,
    types TEXT,
    size_bytes INTEGER,
    body BLOB,  -- The first MB of a file that is no page.
    is_temporary INTEGER,  -- A hop was no 301 or 308.
    UNIQUE (name, address)
);
CREATE INDEX probes_to_make ON probes (id) WHERE NOT done;

-- Of a rendered page: the facts of its raw HTML as JSON, and with --store-html its DOM. Both zlib.
CREATE TABLE renders (url_id INTEGER PRIMARY KEY, raw_facts BLOB NOT NULL, dom BLOB);
CREATE TABLE screenshots (url_id INTEGER, device TEXT, jpeg BLOB NOT NULL, PRIMARY KEY (url_id, device));
CREATE TABLE templates (
    template TEXT PRIMARY KEY, example TEXT, rendered INTEGER, differing INTEGER, skipped INTEGER
);
-- The pages that --render-auto did not render, each with the template that spoke for it.
CREATE TABLE unrendered (url_id INTEGER PRIMARY KEY, template TEXT NOT NULL);

-- Families of URLs with the same parameters, while it is learnt whether they can rank.
CREATE TABLE families (family TEXT PRIMARY KEY, met INTEGER, allowance INTEGER, is_open INTEGER);
CREATE TABLE family_members (url_id INTEGER PRIMARY KEY, family TEXT, part TEXT);
CREATE INDEX family_members_by_part ON family_members (part, family);

-- The menus and the like that recur, and the URLs that most copies of each link to.
CREATE TABLE components (id INTEGER PRIMARY KEY, name, selector, position, pages, example_id);
CREATE TABLE component_links (component_id INTEGER, target_id INTEGER, anchor TEXT);
CREATE INDEX component_links_by_target ON component_links (target_id);

-- What providers answered, by a hash of the question: checked JSON, or a vector of floats.
CREATE TABLE answers (key TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE provider_states (
    provider TEXT, url_id INTEGER, state TEXT, reason TEXT, PRIMARY KEY (provider, url_id)
) WITHOUT ROWID;
-- The lists are now, before and queries.
CREATE TABLE search_rows (
    list TEXT, address TEXT, query TEXT, clicks INTEGER, impressions INTEGER, position REAL
);
CREATE TABLE visit_rows (
    address TEXT, sessions INTEGER, users INTEGER, views INTEGER, bounce_rate REAL, duration REAL,
    key_events REAL
);
CREATE TABLE landing_rows (address TEXT, sessions INTEGER, organic INTEGER);

-- Server logs. Only sums of the bots' hits are kept: no client's address, and nothing of a visitor.
CREATE TABLE log_files (
    name TEXT, format TEXT, lines INTEGER, unreadable INTEGER, first_day TEXT, last_day TEXT,
    is_cut INTEGER, UNIQUE (name, first_day, lines)
);
CREATE TABLE log_days (host TEXT, day TEXT, PRIMARY KEY (host, day)) WITHOUT ROWID;  -- With a line.
CREATE TABLE log_addresses (id INTEGER PRIMARY KEY, address TEXT NOT NULL UNIQUE);
CREATE TABLE log_hits (
    day TEXT,  -- In UTC.
    address_id INTEGER,  -- 0 for an impostor's, and for a request that names no URL.
    bot TEXT,
    status INTEGER,
    standing INTEGER,
    hits INTEGER NOT NULL,
    reads INTEGER NOT NULL,  -- Those by GET or HEAD.
    last INTEGER NOT NULL,  -- Unix time.
    PRIMARY KEY (day, address_id, bot, status, standing)
) WITHOUT ROWID;
-- A hash of eight bytes for each hit that was counted, so that none is counted twice.
CREATE TABLE log_counted (day TEXT, standing INTEGER, hashes BLOB, PRIMARY KEY (day, standing));
-- Made anew by each analysis: the sums over all days, without impostors.
CREATE TABLE log_totals (
    address TEXT, bot TEXT, status INTEGER, hits INTEGER, reads INTEGER, last INTEGER,
    url_id INTEGER, use TEXT, is_allowed INTEGER, is_ai INTEGER, PRIMARY KEY (address, bot, status)
) WITHOUT ROWID;
CREATE INDEX log_totals_by_url ON log_totals (url_id);

-- What each URL's facts were made from, for a later incremental crawl.
CREATE TABLE artifacts (
    url_id INTEGER PRIMARY KEY,
    content_hash TEXT NOT NULL,
    type TEXT NOT NULL,
    token TEXT,
    reused INTEGER NOT NULL
);

-- The site's URLs in the baseline, under their addresses of today, and the values that differ.
CREATE TABLE earlier (
    address TEXT PRIMARY KEY,
    was_indexable INTEGER,
    was_linked INTEGER,
    word_count INTEGER,
    title TEXT,
    h1 TEXT,
    text_hash TEXT,
    was_allowed INTEGER,
    is_allowed INTEGER,
    is_out_of_sight INTEGER,  -- A page that led to it can no longer be read.
    lost_by TEXT,  -- Why it left the index, if its row in urls does not tell.
    leads_to TEXT  -- The indexable page that a probe of it reached.
);
CREATE TABLE earlier_values (url_id INTEGER, kind TEXT, name TEXT, before, after);
CREATE TABLE changes (change TEXT, code TEXT, severity TEXT, address TEXT, detail TEXT, reason TEXT);

CREATE TABLE migration (
    old_url, verdict, new_url, via, hops, lost, detail, clicks, link_score, old_title, old_h1
);
CREATE TABLE stale_references (kind, source, old_url, new_url, anchor);

CREATE TABLE map_rows (
    line INTEGER NOT NULL,
    old_id INTEGER,  -- Null if what is written is no address.
    new_id INTEGER,
    old_written TEXT NOT NULL,
    new_written TEXT NOT NULL,
    fragment TEXT NOT NULL,  -- The target's, with its #.
    conflict INTEGER NOT NULL,
    -- The analysis fills the rest. A null fault was not measured.
    not_redirected INTEGER,
    wrong_target INTEGER,
    not_permanent INTEGER,
    target_not_indexable INTEGER,
    answer TEXT,
    ends_at TEXT,
    target_state TEXT,
    hop_status TEXT,
    kind TEXT NOT NULL DEFAULT 'url'  -- Or pattern; or match, which has its pattern's line.
);
CREATE INDEX map_rows_by_old ON map_rows (old_id);

-- The user's drafts of a page's title and description. Null where the page's own stays.
CREATE TABLE snippet_edits (address TEXT PRIMARY KEY, title TEXT, description TEXT);

CREATE TABLE custom_values (
    url_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT,  -- JSON.
    error TEXT,
    PRIMARY KEY (url_id, name)
) WITHOUT ROWID;

-- The tables from here to known_responses are made anew by each analysis.

-- Every URL that did not simply answer, and what someone who asks for it ends up with.
CREATE TABLE endings (
    url_id INTEGER PRIMARY KEY,
    final_id INTEGER,
    state TEXT NOT NULL,  -- moved, broken or unknown.
    answer TEXT,
    gone INTEGER NOT NULL,  -- It is broken, and by no refusal such as a 403.
    redirects INTEGER NOT NULL
);

CREATE TABLE noted (kind TEXT, url_id INTEGER, line INTEGER, text TEXT, target TEXT, target_id INTEGER);
CREATE INDEX noted_by_kind ON noted (kind);

CREATE TABLE violations (url_id INTEGER, rule TEXT, impact TEXT, wcag TEXT, selector TEXT, line INTEGER);
CREATE INDEX violations_by_rule ON violations (rule);

CREATE TABLE hreflang (
    url_id INTEGER NOT NULL,
    written_code TEXT NOT NULL,
    code TEXT NOT NULL,
    href TEXT NOT NULL,
    target_id INTEGER,
    source TEXT NOT NULL,  -- head, body, header or sitemap.
    line INTEGER
);
CREATE INDEX hreflang_by_page ON hreflang (url_id);
-- What counts of those: each distinct annotation that is outside the body and names an address.
CREATE TABLE versions (
    url_id INTEGER, target_id INTEGER, code TEXT, PRIMARY KEY (url_id, target_id, code)
) WITHOUT ROWID;

-- What rules about a whole site, a host or a file look at, and the URL that carries their findings.
CREATE TABLE units (scope TEXT, url_id INTEGER, origin TEXT, PRIMARY KEY (scope, url_id)) WITHOUT ROWID;
CREATE INDEX units_by_origin ON units (scope, origin);
CREATE TABLE robots_notes (origin TEXT, kind TEXT, line INTEGER, text TEXT);
CREATE TABLE bot_access (origin TEXT, bot TEXT, operator TEXT, purpose TEXT, allowed INTEGER, line TEXT);
CREATE TABLE custom_results (kind TEXT, url_id INTEGER, name TEXT, value TEXT);
-- Each item's URLs are ids of four bytes, little-endian.
CREATE TABLE plan (rank INTEGER PRIMARY KEY, id TEXT UNIQUE, item TEXT NOT NULL, url_ids BLOB NOT NULL);
CREATE TABLE digests (name TEXT PRIMARY KEY, value NOT NULL);  -- JSON, or bytes.

-- What robots.txt and sitemap files answered, so that a link to one costs no second request.
CREATE TABLE known_responses (address TEXT PRIMARY KEY, response TEXT NOT NULL);

CREATE TABLE seen_text (hash INTEGER PRIMARY KEY);
CREATE TABLE patterns (pattern TEXT PRIMARY KEY, allowed INTEGER NOT NULL, merit INTEGER NOT NULL)
    WITHOUT ROWID;

CREATE TABLE rejected_lines (line INTEGER PRIMARY KEY, text TEXT NOT NULL);

-- URLs that the rules treat alike share a profile: the same scopes, facts and gaps.
CREATE TABLE profiles (id INTEGER PRIMARY KEY, profile TEXT NOT NULL UNIQUE);
CREATE TABLE gaps (
    profile_id INTEGER NOT NULL,
    fact TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (profile_id, fact)
) WITHOUT ROWID;

-- The rules that judged the crawl. `about` has each one's text, scope and needs, as JSON.
CREATE TABLE rules (code TEXT PRIMARY KEY, version INTEGER NOT NULL, about TEXT NOT NULL);

CREATE TABLE finding_rows (
    url_id INTEGER NOT NULL,
    kind_id INTEGER NOT NULL,
    hits INTEGER NOT NULL,
    evidence TEXT NOT NULL,  -- A JSON array with the first hits.
    PRIMARY KEY (url_id, kind_id)
) WITHOUT ROWID;
CREATE INDEX findings_by_kind ON finding_rows (kind_id);
-- In the order in which they were first found, which varies from run to run.
CREATE TABLE finding_kinds (
    id INTEGER PRIMARY KEY, code TEXT NOT NULL, severity TEXT NOT NULL, UNIQUE (code, severity)
);
CREATE VIEW findings AS SELECT url_id, code, severity, hits, evidence
    FROM finding_rows JOIN finding_kinds ON id = kind_id;

CREATE TABLE muted (
    url_id INTEGER NOT NULL,
    code TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (url_id, code)
) WITHOUT ROWID;

-- Where a rule ran but came to no verdict. Passes are not stored: they are what remains.
CREATE TABLE undecided (
    url_id INTEGER NOT NULL,
    code TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (url_id, code)
) WITHOUT ROWID;

CREATE TABLE coverage (
    code TEXT PRIMARY KEY,
    passed INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    not_applicable INTEGER NOT NULL,
    not_measured INTEGER NOT NULL,
    error INTEGER NOT NULL,
    reason TEXT
);
