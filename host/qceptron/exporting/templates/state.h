//% macro members(owner)
//% for place in program.places if place.owner == owner
    ${place.type} ${place.name}${"" if place.is_scalar else "[%d]" % place.items|length};${place.about and " /* %s */" % place.about}
//% endfor
//% endmacro
typedef struct {
${members("m")}} qc_t;

/* What a call needs only while it runs. */
typedef struct {
${members("w")}} qc_work_t;
//% if window

typedef struct {
${members("window")}} qc_window_t;
//% endif
//% for name, place in program.tables.items()

//% if place.about
/* ${place.about} */
//% endif
static const int32_t qc_${name}[${place.items|length}] QC_IN_FLASH = ${place|table};
//% endfor
