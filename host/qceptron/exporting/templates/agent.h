//# The board's agent is the model for this one. docs/reference/formats.md says how they differ.
//% set both = "qc_t *m, qc_window_t *window" if window else "qc_t *m"
//% set passed = "m, window" if window else "m"
/* The serial agent. Define QC_CHIP as a word in quotes to name your chip yourself. */
#define QC_TEXT(word) #word
#define QC_TEXT_OF(macro) QC_TEXT(macro)
#if defined(QC_CHIP)
#elif defined(__AVR_DEVICE_NAME__)
#define QC_CHIP QC_TEXT_OF(__AVR_DEVICE_NAME__)
#elif defined(CONFIG_IDF_TARGET)
#define QC_CHIP CONFIG_IDF_TARGET
//% for macro, chip in chips
#elif defined(${macro})
#define QC_CHIP "${chip}"
//% endfor
#else
#define QC_CHIP "unknown"
#endif
#if defined(__clang__)
#define QC_COMPILER "clang-" QC_TEXT_OF(__clang_major__)
#elif defined(__GNUC__)
#define QC_COMPILER "gcc-" QC_TEXT_OF(__GNUC__) "." QC_TEXT_OF(__GNUC_MINOR__)
#else
#define QC_COMPILER "cc"
#endif

/* The most numbers in a row, and the most symbols that they or a frame can take. */
#define QC_ROW_WIDTH ${row_width}
#define QC_ROW_SYMBOLS ${[55, (row_width * 30 + 6) // 7]|max}

typedef struct {
    uint8_t request[QC_FRAME_BYTES + 1], reply[QC_FRAME_BYTES], rows[QC_ROW_SYMBOLS];
    uint8_t is_talking, has_lent, expected, blob;
    int width, row_size, gathered;
    int32_t columns[2 * QC_ROW_WIDTH], written;
} qc_agent_t;

/* A byte of the model's file, which is first set to `given` if that is a byte and this can change. */
static inline uint8_t qc_file_byte(qc_t *m, int32_t at, int given) {
    static const uint8_t fixed[] QC_IN_FLASH = ${pieces|select("bytes")|bytes};
    /* For each piece: its bytes, its place in qc_t or else -1, and its items' size less 1. */
    static const int32_t pieces[] QC_IN_FLASH = {
//% for piece in pieces
//% if piece is bytes
        ${piece|length}, -1, 0,
//% else
//% set place, first = piece
//% set size = 4 if place.type == "int32_t" else 1
        ${size * (place.items|length - first)}, offsetof(qc_t, ${place.name})${" + %d" % (size * first) if first else ""}, ${size - 1},
//% endif
//% endfor
    };
    const uint8_t *flash = fixed;
    const uint16_t is_little_endian = 1;
    for (const int32_t *piece = pieces; piece < pieces + ${3 * pieces|length}; piece += 3) {
        int32_t size = qc_read(piece), place = qc_read(piece + 1);
        if (at < size && place < 0) return qc_read_byte(flash + at);
        if (at < size) {
            if (!*(const uint8_t *)&is_little_endian) at ^= qc_read(piece + 2);
            if (given >= 0) ((uint8_t *)m)[place + at] = (uint8_t)given;
            return ((uint8_t *)m)[place + at];
        }
        at -= size;
        if (place < 0) flash += size;
    }
    return 0;
}

/* A byte of what the host has asked for. */
static inline uint8_t qc_blob_byte(${both}, int blob, int32_t at) {
    int32_t word = at >> 2;
//% if window
    if (blob == QC_LINK_GET_FEATURES) word = word < QC_INPUTS ? window->features[word] : 0;
    else if (blob != QC_LINK_GET_WORDS) return qc_file_byte(m, at, -1);
//% else
    if (blob != QC_LINK_GET_WORDS) return qc_file_byte(m, at, -1);
//% endif
    else if (word <= QC_INPUTS) word = m->inputs[word];
//% if not classes
    else if (word <= QC_COLUMNS) word = m->targets[word - QC_INPUTS - 1];
//% endif
    else word = word <= QC_COLUMNS + QC_OUTPUTS ? m->scores[word - QC_COLUMNS - 1] : 0;
    return (uint8_t)(word >> 8 * (at & 3));
}

static inline void qc_add_number(uint8_t *frame, int32_t number) {
    ${call("put_number", "4 + frame[1]", "number")};
    frame[1] = (uint8_t)(frame[1] + 4);
}

/* Does with a row what its kind of frame asks. Returns 0 if this model has no such call. */
static inline int qc_take_row(${both}, int kind, int32_t *x, uint8_t *reply) {
    int32_t answer = 0, *y = x + QC_INPUTS;
    switch (kind) {
//% if window
    case QC_LINK_PUSH: /* 1 to reset the window, a count, and that many readings */
        if (x[0]) qc_window_reset(window);
        for (int at = 0; at < x[1] && at < (QC_ROW_WIDTH - 2) / QC_AXES; at++)
            if (qc_window_push(window, x + 2 + at * QC_AXES) && !answer) answer = at + 1;
        qc_add_number(reply, answer);
        qc_add_number(reply, answer ? qc_mix_words(0, window->features, QC_INPUTS) : 0);
        return 1;
//% endif
//% if "novelty" in roots
    case QC_LINK_NOVELTY:
        answer = qc_novelty(${"m, " if "teach" in roots else ""}x);
        break;
    case QC_LINK_JUDGE:
        qc_predict(m, x${", y" if targets > 1 else ""});
        answer = (int32_t)qc_confidence(m) << 11 | qc_blame(m, x) << 1;
        answer |= qc_alarm(m, x);
        break;
//% endif
//% if "teach" in roots
    case QC_LINK_TEACH:
        qc_teach(m, x, *y);
        answer = qc_answer(m);
        break;
//% endif
//% if targets > 1
    case QC_LINK_LEARN:
        qc_learn(m, x, y);
        for (int at = 0; at < QC_TARGETS; at++) answer = qc_integers_mix(answer, qc_answer(m, at));
        break;
    case QC_LINK_PREDICT:
        qc_predict(m, x, y);
        answer = qc_mix_words(0, y, QC_TARGETS);
        break;
//% else
    case QC_LINK_LEARN:
        qc_learn(m, x, *y);
        answer = qc_answer(m);
        break;
    case QC_LINK_PREDICT:
        answer = qc_predict(m, x);
        break;
//% endif
    default:
        return 0;
    }
    qc_add_number(reply, answer);
    qc_add_number(reply, qc_checksum(m));
    return 1;
}

/* Returns 0 to refuse the request. */
static inline int qc_obey(${both}, qc_agent_t *agent) {
    const uint8_t *frame = agent->request, *data = agent->rows;
    int kind = frame[2] & 127, size = frame[1] & 127;
    int32_t *columns = agent->columns, first = ${call("get_number", "4")};
    switch (kind) {
    case QC_LINK_BEGIN: /* of the model, which the host then has on loan, or else of the columns */
        agent->blob = frame[8] & 1;
        agent->written = agent->width = agent->gathered = 0;
        memset(columns, 0, sizeof agent->columns);
        if (!agent->blob) return first <= (int32_t)sizeof agent->columns;
        qc_init(m);
//% if window
        qc_window_init(window);
//% endif
        return agent->has_lent = 1;
    case QC_LINK_WRITE:
        for (int at = 0; at < size / 4 * 3; at++, agent->written++) {
            uint8_t byte = (uint8_t)(${call("get_number", "4 + at / 3 * 4")} >> at % 3 * 8);
            if (agent->blob == 1) qc_file_byte(m, agent->written, byte);
            else if (agent->written < (int32_t)sizeof agent->columns)
                columns[agent->written >> 2] |= qc_shift_up(byte, 8 * (agent->written & 3));
        }
        return 1;
    case QC_LINK_SET_COLUMNS:
        agent->width = (int)qc_min(agent->written >> 3, QC_ROW_WIDTH);
        agent->row_size = 6;
        for (int at = 0; at < agent->width; at++) {
            if (columns[2 * at + 1] < 0 || columns[2 * at + 1] > 30) return agent->width = 0;
            agent->row_size += (int)columns[2 * at + 1];
        }
        agent->row_size = (int)qc_max(1, agent->row_size / 7);
        return 1;
    case QC_LINK_GET_STORED:
    case QC_LINK_GET_MODEL:
        agent->blob = (uint8_t)kind;
        qc_add_number(agent->reply, ${file_size});
        return kind == QC_LINK_GET_MODEL || !agent->has_lent;
    case QC_LINK_GET_WORDS:
    case QC_LINK_GET_FEATURES:
        agent->blob = (uint8_t)kind;
        qc_add_number(agent->reply,
            4 * (kind == QC_LINK_GET_WORDS ? 1 + QC_COLUMNS + QC_OUTPUTS : QC_INPUTS));
        return 1;
    case QC_LINK_READ:
        for (int at = 0; at < QC_LINK_BYTES_PER_FRAME; at += 3) {
            int32_t number = 0;
            for (int byte = 3; byte--;)
                number = number << 8 | qc_blob_byte(${passed}, agent->blob, first + at + byte);
            qc_add_number(agent->reply, number);
        }
        return 1;
    case QC_LINK_STORE:
        agent->has_lent = 0;
        return 1;
    case QC_LINK_QUIT:
        agent->is_talking = 0;
        return 1;
    }
    if (!agent->has_lent || !agent->width || agent->gathered + size > QC_ROW_SYMBOLS) return 0;
    memcpy(agent->rows + agent->gathered, frame + 4, (size_t)size);
    agent->gathered += size;
    if (kind == QC_LINK_PART) return 1;
    size = (int)qc_min(agent->gathered, QC_LINK_ROWS_PER_FRAME * (int32_t)agent->row_size);
    agent->gathered = 0;
    for (int at = 0; at + agent->row_size <= size; at += agent->row_size) {
        int32_t x[QC_ROW_WIDTH] = {0};
        ${call("unpack", "at", "agent->width")};
        if (!qc_take_row(${passed}, kind, x, agent->reply)) return 0;
    }
    return 1;
}

/* Puts the reply to a sound request in its frame, unless that has it from the last time. */
static inline void qc_reply(${both}, qc_agent_t *agent) {
    static const char about[] QC_IN_FLASH = "${version} c " QC_COMPILER " " QC_CHIP;
    const uint8_t *frame = agent->request;
    uint8_t *reply = agent->reply, sequence = frame[3] & 127, kind = QC_LINK_DONE;
    int is_hello = (frame[2] & 127) == QC_LINK_HELLO;
    if (!is_hello && reply[3] == frame[3] && reply[2] != (128 | QC_LINK_GREETING)) {
        reply[1] &= 127;
        return;
    }
    reply[1] = 0;
    if (is_hello) {
        kind = QC_LINK_GREETING;
        qc_add_number(reply, ${call("get_number", "4")});
        qc_add_number(reply, 2 * QC_LINK_PROTOCOL);
        for (int at = 0; at < (int)sizeof about - 1 && 8 + at < QC_FRAME_BYTES - QC_OVERHEAD; at++)
            reply[4 + reply[1]++] = qc_read_byte((const uint8_t *)about + at) | 128;
        agent->is_talking = 1;
        agent->expected = 0;
    } else if (!agent->is_talking || sequence != agent->expected) {
        kind = QC_LINK_NO_SESSION;
    } else {
        agent->expected = (sequence + 1) & 127;
        if (!qc_obey(${passed}, agent)) kind = QC_LINK_REFUSED, reply[1] = 0;
    }
    reply[0] = QC_START;
    reply[2] = kind | 128;
    reply[3] = frame[3];
}

/* Call it often. `get` gives the next byte from the host, or -1 if there is none yet, and `put`
 * sends one. It returns 1 while the host is using the model: leave that alone, and do not save it. */
static inline int qc_serve(${both}, int (*get)(void), void (*put)(uint8_t)) {
    static qc_agent_t agent;
    uint8_t *frame = agent.request;
    for (int byte = get(); byte >= 0; byte = get()) {
        uint8_t data[1] = {(uint8_t)byte};
        ${call("collect", "0", "1")};
        int end = 4 + (frame[1] & 127);
        if (frame[QC_FRAME_BYTES] != end + 4) continue;
        frame[0] = QC_START;
        frame[QC_FRAME_BYTES] = 0;
        if (${call("get_number", "end")} != ${call("crc24", "QC_CRC_START", "end")}) continue;
        if ((frame[2] & 127) >= QC_LINK_GREETING) continue; /* an echo */
        qc_reply(${passed}, &agent);
        frame = agent.reply;
        end = 4 + frame[1];
        frame[1] |= 128;
        ${call("put_number", "end", program.call(roots.crc24, "QC_CRC_START", "end"))};
        for (int at = 0; at < end + 4; at++) put(frame[at]);
        break;
    }
    return agent.is_talking || agent.has_lent;
}
