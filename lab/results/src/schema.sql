-- The results file. The data dictionary is made from the comments here, so each table has one on the line
-- above it, and each column has a line of its own that ends in one.

-- The one plan that these results come from
CREATE TABLE experiment (
    name TEXT NOT NULL, -- The plan's name
    description TEXT NOT NULL, -- The plan's description
    plan TEXT NOT NULL, -- The plan's text
    fingerprint TEXT NOT NULL, -- SHA-256 of the plan's keys and values, its trace files and any rehearsal
    seed INTEGER NOT NULL, -- Seeds the order and every round
    ordering TEXT NOT NULL, -- latin, random or fixed
    simulated BOOLEAN NOT NULL, -- Whether rounds ran in virtual time, with a delay model in place of video
    rehearsal TEXT, -- How the plan was changed for a rehearsal. Empty if it ran as written
    created_at TEXT NOT NULL -- When the file was made, in UTC
);

-- Each start of the runner
CREATE TABLE runs (
    run INTEGER PRIMARY KEY, -- Numbers the starts
    started_at TEXT NOT NULL, -- When, in UTC
    build TEXT NOT NULL -- The version of Farshot
);

-- The machine of each role in each run
CREATE TABLE machines (
    run INTEGER NOT NULL REFERENCES runs, -- The run
    role TEXT NOT NULL, -- The role that it held
    property TEXT NOT NULL, -- What is described, such as its name, build or processor
    value TEXT NOT NULL, -- The description
    PRIMARY KEY (run, role, property)
);

-- The levels of each factor, in the plan's order
CREATE TABLE factors (
    factor TEXT NOT NULL, -- The factor's name
    level TEXT NOT NULL, -- One of its levels
    factor_position INTEGER NOT NULL, -- The factor's place in the plan, from 1
    level_position INTEGER NOT NULL, -- The level's place in the factor, from 1
    between_subjects BOOLEAN NOT NULL, -- Whether each session meets only one of its levels
    PRIMARY KEY (factor, level)
);

-- Each combination of levels, and each practice round
CREATE TABLE conditions (
    condition INTEGER PRIMARY KEY, -- Numbers the conditions, from 1
    label TEXT NOT NULL, -- Its levels in words
    practice BOOLEAN NOT NULL -- Whether it is a practice round, which has no levels
);

-- The level of each factor in each condition
CREATE TABLE levels (
    condition INTEGER NOT NULL REFERENCES conditions, -- The condition
    factor TEXT NOT NULL, -- The factor
    level TEXT NOT NULL, -- Its level
    PRIMARY KEY (condition, factor)
);

-- The plan's questions
CREATE TABLE questions (
    question TEXT PRIMARY KEY, -- The question's id
    position INTEGER NOT NULL, -- Its place in the plan, from 1
    moment TEXT NOT NULL, -- before, after_practice, after_round or end
    kind TEXT NOT NULL, -- instructions, consent, choice, yes-no, scale, number, text or reaction
    text TEXT NOT NULL, -- What was shown
    rating BOOLEAN NOT NULL, -- Whether its answers are ratings of a round, to compare by condition
    minimum REAL, -- The lowest answer of a scale or number
    maximum REAL, -- The highest answer of a scale or number
    options TEXT -- The options of a choice, or the anchors of a scale, one on each line
);

-- One participant or pair playing one row of the order
CREATE TABLE sessions (
    session INTEGER PRIMARY KEY, -- Numbers the sessions. Where two people duel, this names the pair
    order_row INTEGER NOT NULL, -- The row of the order, from 1
    group_label TEXT, -- Its levels of the between-subject factors
    status TEXT NOT NULL, -- open, finished (every round is valid or given up), dropped (someone left for good) or withdrawn (and had their data deleted)
    planned_rounds INTEGER NOT NULL, -- The rounds in its schedule, not counting practice
    replaces INTEGER REFERENCES sessions, -- The session that had this row before
    started_at TEXT -- When it began, in UTC. Empty once everyone in it has withdrawn
);

-- Each person and bot. Someone who withdraws is deleted from every table
CREATE TABLE participants (
    participant TEXT PRIMARY KEY COLLATE NOCASE, -- The ID that the operator gave, or bot-SESSION-MEMBER
    session INTEGER NOT NULL REFERENCES sessions, -- Their session
    member INTEGER NOT NULL, -- Their place in the session, from 1
    bot BOOLEAN NOT NULL, -- Whether this is a program and not a person
    UNIQUE (session, member)
);

-- Every attempt at every round
CREATE TABLE attempts (
    attempt INTEGER PRIMARY KEY, -- Numbers the attempts, in the order that they began
    session INTEGER NOT NULL REFERENCES sessions, -- The session
    round INTEGER NOT NULL, -- The round's place in the session's schedule, from 1, practice included
    try INTEGER NOT NULL, -- 1 for the round's first attempt, 2 for the next
    condition INTEGER NOT NULL REFERENCES conditions, -- The condition
    practice BOOLEAN NOT NULL, -- Whether it is a practice round
    repeat INTEGER NOT NULL, -- Which repeat of the conditions it is in, from 1
    status TEXT NOT NULL, -- valid, flagged (outside a tolerance), redone (by the operator), interrupted or playing. Analyse the valid ones
    complete BOOLEAN NOT NULL, -- Whether it was played to its end
    run INTEGER NOT NULL REFERENCES runs, -- The run, for its build and machines
    started_at TEXT NOT NULL, -- When it began, in UTC
    asked_seconds REAL, -- The length that the plan asked for. Empty in a duel, which ends with its shots
    seconds REAL, -- The length that it had
    UNIQUE (session, round, try)
);

-- Why an attempt is not valid
CREATE TABLE flags (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    flag TEXT NOT NULL, -- The kind of fault
    detail TEXT NOT NULL -- What was measured or seen
);
CREATE INDEX flags_by_attempt ON flags (attempt);

-- Every variable in every attempt, and a duel's shooter, shots and aimSweep
CREATE TABLE variables (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    variable TEXT NOT NULL, -- The variable's name
    asked TEXT NOT NULL, -- The plan's value, or else the default
    value TEXT NOT NULL, -- The value in force, which differs where a role chose one for auto
    PRIMARY KEY (attempt, variable)
) WITHOUT ROWID;

-- How each player fared in each attempt. A measure is empty where it does not apply or was not taken
CREATE TABLE seats (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    seat INTEGER NOT NULL, -- The seat's place in the plan, from 1
    client TEXT NOT NULL, -- streamed or local
    participant TEXT NOT NULL REFERENCES participants, -- Who sat in it
    bot BOOLEAN NOT NULL, -- Whether that is a program and not a person
    opponent TEXT REFERENCES participants, -- Who sat in the other seat. Empty if nobody did, or they withdrew
    shots INTEGER, -- Rounds fired
    hits INTEGER, -- Rounds that hit
    accuracy_percent REAL, -- 100 x hits / shots. Empty without a shot
    hits_received INTEGER, -- Times hit
    kills INTEGER, -- Kills
    deaths INTEGER, -- Deaths
    score INTEGER, -- Points in rampage, kills in deathmatch
    damage_dealt INTEGER, -- Health taken from others
    damage_taken INTEGER, -- Health lost
    around_corner INTEGER, -- Hits on a target that was by then out of the shooter's sight
    past_threshold INTEGER, -- Shots that asked for more rewind than rollbackThreshold
    direct INTEGER, -- Shots decided by the copy that came straight from the thin client
    time_error_ms REAL, -- Mean of judged minus shown world time
    click_to_verdict_ms REAL, -- Mean time from a click to the server's verdict
    tc_cs_rtt_ms REAL, -- Measured round trip between thin client and cloud host
    cs_gs_rtt_ms REAL, -- Measured round trip between cloud host and game server
    tc_gs_rtt_ms REAL, -- Measured round trip between thin client and game server
    lc_gs_rtt_ms REAL, -- Measured round trip between local client and game server
    fps REAL, -- New frames presented per second
    interrupt_ms_per_s REAL, -- Interrupt magnitude: the excess of the gaps between frames over two frame periods, per second
    added_delay_ms REAL, -- The round trip that the tc-cs link adds, plus the mean capture-to-present time above its minimum. No other leg counts
    predicted_qoe REAL, -- A model's prediction from added delay and interrupts, from 1 to 5. Nobody's rating
    click_to_photon_ms REAL, -- Mean time from a click to the first presented frame that reflects it
    render_ms REAL, -- Mean over presented frames: drawing
    encode_ms REAL, -- Mean over presented frames: encoding
    receive_ms REAL, -- Mean over presented frames: from the first packet to the last
    decode_ms REAL, -- Mean over presented frames: decoding
    playout_ms REAL, -- Mean over presented frames: the wait in the playout buffer
    present_ms REAL, -- Mean over presented frames: from leaving the buffer to being presented
    queue_depth REAL, -- Mean over presented frames: frames in the playout buffer
    PRIMARY KEY (attempt, seat)
);
CREATE INDEX seats_by_participant ON seats (participant);

-- What each direction of each emulated link achieved, beside what was asked
CREATE TABLE links (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    leg TEXT NOT NULL, -- tc-cs, cs-gs, tc-gs or lc-gs
    direction TEXT NOT NULL, -- up is away from the player, down is towards them
    link TEXT, -- The link that was asked for
    packets INTEGER, -- Packets delivered
    asked_delay_ms REAL, -- The link's nominal one-way delay
    model_delay_ms REAL, -- The mean delay that the link model gave, with its stalls and queues
    delay_ms REAL, -- The mean delay that packets met
    delay_sd_ms REAL, -- Its standard deviation
    delay_max_ms REAL, -- Its maximum
    asked_loss_percent REAL, -- The long-run mean of the loss model
    loss_percent REAL, -- The share that the loss model dropped
    asked_rate_mbit REAL, -- The rate limit
    payload_mbit REAL, -- The mean rate of payload
    own_drops INTEGER, -- Packets that the emulator lost without being asked to
    late_packets INTEGER, -- Packets that left over 1 ms after their time
    kept_up BOOLEAN, -- Whether the emulator lost nothing of its own and sent 99% of packets on time
    PRIMARY KEY (attempt, leg, direction)
);

-- What each real stream achieved, beside what was asked
CREATE TABLE streams (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    seat INTEGER NOT NULL, -- The seat
    encoder TEXT, -- The encoder that ran
    decoder TEXT, -- The decoder that ran
    resolution TEXT, -- The visible size of the picture
    asked_fps REAL, -- The fps variable
    rendered_fps REAL, -- Frames that the cloud host made per second, with those that congestion made it skip
    asked_kbit REAL, -- The bitrate variable, in kbit/s
    video_kbit REAL, -- Video sent, in kbit/s
    total_kbit REAL, -- Everything sent, with headers and repair, in kbit/s
    packet_loss_percent REAL, -- Packets that did not arrive at first
    repaired_by_fec INTEGER, -- Packets rebuilt from repair packets
    repaired_by_nack INTEGER, -- Packets that were sent again in time
    frames_lost INTEGER, -- Frames that could not be repaired
    frames_skipped INTEGER, -- Frames that the host left out because of congestion
    key_frames INTEGER, -- Key frames sent
    link_warnings TEXT, -- Where an emulator fell short of its link, one on each line
    PRIMARY KEY (attempt, seat)
);

-- Each round fired, as the server judged it
CREATE TABLE shots (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    seat INTEGER NOT NULL, -- The shooter's seat
    server_round INTEGER, -- The server's own count of rounds
    tick INTEGER, -- The server's tick when it was judged. Joins poses
    player TEXT, -- The shooter's name in the game
    streamed BOOLEAN, -- Whether the shooter played through the stream
    server_seat INTEGER, -- Tells one run of the shooter's client from the next
    sample INTEGER, -- The number of the trigger sample that fired it
    frame INTEGER, -- The frame on screen at the click. Joins frames
    mode TEXT, -- The compensation that was applied
    path TEXT, -- The copy that decided it: relayed or direct
    rewind_asked_ms REAL, -- The rewind that it asked for, not counting the interpolation delay
    rewind_applied_ms REAL, -- The rewind that it got
    past_threshold BOOLEAN, -- Whether it asked for more than rollbackThreshold
    time_error_ms REAL, -- Judged minus shown world time
    click_to_verdict_ms REAL, -- From the click to the verdict
    direct_lead_ms REAL, -- How much sooner the direct copy came than the relayed one
    hit BOOLEAN, -- The verdict
    target TEXT, -- The name in the game of the target that it hit or came nearest to
    miss_distance_m REAL, -- How far it passed from that target
    damage INTEGER, -- Health that it took
    killed BOOLEAN, -- Whether it killed
    around_corner BOOLEAN, -- Whether it hit a target that was by then out of the shooter's sight
    hit_off BOOLEAN, -- The verdict under cloudRtt off. Empty if the copy that this needs never came
    hit_basic BOOLEAN, -- The verdict under cloudRtt basic
    hit_direct BOOLEAN, -- The verdict under cloudRtt direct
    hit_combined BOOLEAN, -- The verdict under cloudRtt combined
    hit_frame BOOLEAN -- The verdict under cloudRtt frame
);
CREATE INDEX shots_by_attempt ON shots (attempt);

-- Each frame, presented or not
CREATE TABLE frames (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    seat INTEGER NOT NULL, -- The seat
    frame INTEGER, -- The frame's number
    captured_ms REAL, -- When it was captured, on the cloud host's clock
    render_ms REAL, -- The time to draw it
    encode_ms REAL, -- The time to encode it
    bytes INTEGER, -- Its encoded size
    key BOOLEAN, -- Whether it is a key frame
    first_packet_ms REAL, -- When its first packet came, on the client's clock
    arrived_ms REAL, -- When it was whole, on the client's clock
    decoded_ms REAL, -- When it was decoded, on the client's clock
    presented_ms REAL, -- When it was first presented, on the client's clock
    waited_ms REAL, -- Its wait in the playout buffer
    queue_depth INTEGER, -- Frames in the playout buffer as it left
    dropped TEXT, -- Why it was not presented
    click_to_photon_ms REAL, -- The time since a click that it is the first to reflect
    playout TEXT, -- The playout policy
    vsync BOOLEAN, -- Whether presenting waited for the display
    refresh_hz REAL -- The display's refresh rate
);
CREATE INDEX frames_by_attempt ON frames (attempt);

-- Each event from a player's mouse and keys
CREATE TABLE inputs (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    seat INTEGER NOT NULL, -- The seat
    time_ms REAL, -- When, on the client's clock, as in frames
    frame INTEGER, -- The frame on screen. Joins frames
    input TEXT, -- The button's name, or the mouse
    down BOOLEAN, -- Whether the button was pressed and not released
    dx INTEGER, -- Mouse counts to the right
    dy INTEGER -- Mouse counts downwards
);
CREATE INDEX inputs_by_attempt ON inputs (attempt);

-- Each player's position and aim at each tick, on the server
CREATE TABLE poses (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    seat INTEGER NOT NULL, -- The seat
    server_round INTEGER, -- The server's own count of rounds
    tick INTEGER, -- The server's tick
    player TEXT, -- The player's name in the game
    x REAL, -- The position of the feet, in metres
    y REAL, -- Their height, in metres
    z REAL, -- The position of the feet, in metres
    yaw REAL, -- The aim, in radians, positive to the left
    pitch REAL, -- The aim, in radians, positive upwards
    health INTEGER, -- Health. 0 is dead
    forward INTEGER, -- The keys in the latest command: 1 forward, -1 back
    right INTEGER, -- The keys in the latest command: 1 right, -1 left
    jump BOOLEAN, -- Whether jump was held
    sprint BOOLEAN -- Whether sprint was held
);
CREATE INDEX poses_by_attempt ON poses (attempt);

-- Each action in rampage, as Darcy, O'Connor and Zhang logged them
CREATE TABLE actions (
    attempt INTEGER NOT NULL REFERENCES attempts, -- The attempt
    seat INTEGER NOT NULL, -- The seat
    seconds_since_start REAL, -- Seconds since the server started
    round_number INTEGER, -- The server's own count of rounds
    camera TEXT, -- The perspective
    difficulty TEXT, -- The difficulty
    textures TEXT, -- The texture quality
    action TEXT -- What happened
);
CREATE INDEX actions_by_attempt ON actions (attempt);

-- What people answered. Bots never do
CREATE TABLE answers (
    participant TEXT NOT NULL REFERENCES participants, -- Who answered
    attempt INTEGER REFERENCES attempts, -- The attempt that it followed, for a question asked after each round
    question TEXT NOT NULL REFERENCES questions, -- The question
    item INTEGER NOT NULL, -- Numbers the clicks of a reaction test. 1 for other questions
    answer TEXT NOT NULL, -- The answer in one spelling: yes or no, read, an option as in the plan, a number, or typed text
    number REAL, -- The answer as a number: 1 for yes and 0 for no, an option's place from 1, a reaction time in ms
    answered_at TEXT NOT NULL -- When, in UTC
);
CREATE UNIQUE INDEX answers_once ON answers (participant, question, ifnull(attempt, 0), item);
CREATE INDEX answers_by_attempt ON answers (attempt);
