/* The forms in which traces come. */
#include "trace_support.h"

#include "base/key_hash.h"

static const char CLEAN[] = "time,tenant,key,ru\n0,a,k1,2.5\n1,b,k2,1200.75\n1,a,k1,3\n";
static const char CLEAN_ROWS[] = "0 a k1 2.5 1\n1 a k1 3 1\n1 b k2 1200.75 1\n";

static const char *const SAVED_FORMS[] = {
    CLEAN,
    "\xEF\xBB\xBFtime,tenant,key,ru\r\n0,a,k1,2.5\r\n1,b,k2,1200.75\r\n1,a,k1,3",
    "time,tenant,key,ru\r0,a,k1,2.5\r1,b,k2,1200.75\r1,a,k1,3\r",
    "sep=;\nTime;Tenant;Key;RU\n0;a;k1;2,5\n1;b;k2;1.200,75\n1;a;k1;3\n;;;\n",
    "time;tenant;key;ru\n0;a;k1;2,5\n1;b;k2;1\xC2\xA0"
    "200,75\n1;a;k1;3\n",
    "Export of \"Monday\nDate,2026-01-05\n\n RU ,x, KEY,Tenant ,Time\n3,,k1,a,1\n\n"
    " \"1,200.75\", \"x\"\"\ny\", k2 , b,1.9\n  \n25e-1,5\" disk,k1,a,0\n",
    "time\ttenant\tkey\tru\t\n0\ta\tk1\t2.5\t\n1\t\"b\"\tk2\t1200.75\t\n1\ta\tk1\t3\t\n",
    "time|tenant|key|ru\n0|a|k1|2.5\ntime|tenant|key|ru\n1|b|k2|1200.75\n1|a|k1|3\n",
    "ts,tenant,key,ru\n1767603600000,a,k1,2.5\n1767603601999,b,k2,1200.75\n1767603601001,a,k1,3\n",
    "date,time,tenant,key,ru\n2026-01-05,23:59:59,a,k1,2.5\n2026-01-06,0:00:00,b,k2,1200.75\n"
    "2026-01-06,00:00:00.5,a,k1,3\n",
    "{\"time\":-1,\"tenant\":\"a\",\"key\":\"k1\",\"ru\":2.5}\r\n\n"
    "{\"ru\":\"1200.75\",\"key\":[\"k2\"],\"Tenant\":\"b\",\"time\":0.25}\n"
    "{\"time\":0,\"tenant\":\"a\",\"key\":\"k\\u0031\",\"ru\":3}",
    "[\n {\"time\":0,\"tenant\":\"a\",\n  \"key\":\"k1\",\"ru\":2.5},\n {\"records\":[{\"time\":1,"
    "\"tenant\":\"b\",\"key\":\"k2\",\"ru\":1200.75},{\"time\":1,\"tenant\":\"a\",\"key\":\"k1\","
    "\"ru\":3}]}\n]\n",
};

START_TEST(a_saved_form_gives_the_clean_rows) {
    assert_rows(SAVED_FORMS[_i], "", CLEAN_ROWS);
}

START_TEST(day_numbers_are_not_taken_for_seconds) {
    const char *text = "time,tenant,key,ru\n46095.3750115741,a,k1,2.5\n"
                       "46095.3750231481,b,k2,1200.75\n46095.3750231481,a,k1,3\n";
    assert_refused(text, "", "line 2", "trace.time_unit to d or s");
    assert_rows(text, ", 'time_unit': 'd'", CLEAN_ROWS);
    assert_rows("time,tenant,key,ru\n46095.5,a,k1,2.5\n46096,b,k2,1200.75\n46096.125,a,k1,3\n", "",
                CLEAN_ROWS);
}

static const char *const SPELLINGS[] = {"2026-01-15T21:05:07Z",
                                        "2026-01-15 21:05:07.9799600",
                                        "2026-01-16T02:35:07+05:30",
                                        "2026-01-15T16:05:07,25-0500",
                                        "20260115T210507Z",
                                        "20260115210507",
                                        "2026/01/15 21:05:07 UTC",
                                        "1/15/2026, 9:05:07.756\xE2\x80\xAFPM",
                                        "15/01/2026 21:05:07",
                                        "15.01.2026, 21:05:07",
                                        "1/15/26 9:05:07 pm",
                                        "Thu, 15 Jan 2026 21:05:07.266 GMT",
                                        "[15/Jan/2026:22:05:07 +0100]",
                                        "Jan 15, 2026 @ 21:05:07.000",
                                        "15-Jan-26 21:05:07",
                                        "January 15, 2026 9:05:07 PM",
                                        "1768511107",
                                        "1768511107999",
                                        "1768511107000000",
                                        "1768511107500000000",
                                        "1.768511107e9",
                                        "2026-01-15 22:05:07 +0100 CET"};

START_TEST(a_spelling_gives_the_same_instant) {
    g_autofree char *text = g_strdup_printf("time\n\"%s\"\n\"%s\"\n", SPELLINGS[_i], SPELLINGS[_i]);
    write_log(text);
    g_auto(opened_trace) o = open_trace("log.csv", "", "");
    ck_assert_msg(o.t, "%s", o.error);
    ck_assert_str_eq(o.rows, "0 trace - 1 2\n");
    ck_assert_double_eq(test_number(o.summary, "start_s"), 1768511107);
}

START_TEST(one_cell_settles_the_doubtful_ones_wherever_it_stands) {
    const char *days = "0 trace - 1 1\n86400 trace - 1 1\n";
    assert_rows("time\n12/01/2026\n13/01/2026\n", "", days);
    assert_rows("time\n13/01/2026\n12/01/2026\n", "", days);
    assert_rows("time\n1/12/2026\n1/13/2026\n", "", days);
    assert_rows("time\n1/2/2026\n2/2/2026\n", ", 'date_order': 'dmy'", days);
    assert_refused("time\n2/2/2026\n1/2/2026\n", "", "line 3: \"1/2/2026\"", "trace.date_order");
    assert_refused("time\n13/2/2026\n", ", 'date_order': 'mdy'", "line 2", "trace.date_order");

    assert_rows("time;ru\n0;1,250\n1;2,5\n", "", "0 trace - 1.25 1\n1 trace - 2.5 1\n");
    assert_rows("time;ru\n0;1.250\n1;2,5\n", "", "0 trace - 1250 1\n1 trace - 2.5 1\n");
    assert_rows("time;ru\n0;1.250\n1;2.5\n", "", "0 trace - 1.25 1\n1 trace - 2.5 1\n");
    assert_rows("time,ru\n0,\"1,250\"\n1,2.5\n", "", "0 trace - 1250 1\n1 trace - 2.5 1\n");
    assert_rows("time,ru\n0,1.250\n", "", "0 trace - 1.25 1\n");
    assert_rows("time;ru\n0;1.250\n", ", 'decimal': 'comma'", "0 trace - 1250 1\n");
    assert_refused("time;ru\n0;1,250\n", "", "line 2: \"1,250\"", "trace.decimal");
    assert_refused("time;ru\n0;2.5\n1;1.250\n2;2,5\n", "", "line 3", "trace.decimal");
}

static const char *const FAULTS[][3] = {
    {"when,who\n1,a\n", "line 1: no time column", "trace.columns.time to one of \"when\""},
    {"time,ru\n0,1\n\n1,n/a\n", "line 4: the ru \"n/a\"", "trace.bad_rows"},
    {"time,ru\n0,\n", "line 2", "not a number"},
    {"time,ru\n0,NaN\n", "line 2", "not a number"},
    {"time,ru\n0,-1\n", "line 2", "from 0"},
    {"time,ru\n0,2,5\n", "line 2", "3 cells where the header has 2"},
    {"time,key,ru\n0,\"a\nb\",1\n1,c", "line 4", "2 cells"},
    {"time,key\n0,\"a\n1,b\n2,\"c\"\n", "line 2", "quote"},
    {"time,ru\n0,1\nTotal,1\n", "line 3: the time \"Total\"", "trace.columns.time"},
    {"time\n2026-02-30\n", "line 2", "no date"},
    {"time\n2026-01-01 10:00 CET\n2026-07-01 10:00 CEST\n", "line 3", "no date"},
    {"time\n1768511107\n0\n", "line 3", "10 years"},
    {"time,ru,RU\n0,1,2\n", "line 1", "trace.columns.ru"},
    {"time,tenant\n0,a\033[1m\n", "\"a?[1m\"", "control character"},
    {"time,priority\n0,3\n", "line 2", "trace.low_priority"},
    {"time,ru\n", "log.csv", "has no rows"},
    {"", "log.csv", "has no rows"},
    {"\xFF\xFEt", "UTF-16", "UTF-8"},
    {"{\"time\":0}\n{\"time\":1,\n{\"time\":2}\n", "line 2", "broken JSON"},
    {"{\"time\":0}\n{\"ti", "line 2", "cut short"},
    {"[{\"time\":0},\n", "log.csv", "cut short"},
    {"{\"at\":{\"s\":0}}\n", "line 1: no time column", "\"at.s\""},
};

START_TEST(a_fault_is_named_with_its_line) {
    assert_refused(FAULTS[_i][0], "", FAULTS[_i][1], FAULTS[_i][2]);
}

START_TEST(bad_rows_are_skipped_only_on_request_and_are_counted) {
    write_log("time,ru\n0,1\n1,x\n2,\"1\n3,1\n");
    g_auto(opened_trace) o = open_trace("log.csv", ", 'bad_rows': 'skip'", "");
    ck_assert_str_eq(o.rows, "0 trace - 1 1\n3 trace - 1 1\n");
    ck_assert_double_eq(test_number(o.summary, "skipped_rows"), 2);
    assert_contains(o.notes, "line 3");
}

START_TEST(columns_are_mapped) {
    assert_rows("{\"at\":{\"ms\":999},\"req\":{\"app\":\"a\",\"ids\":[7,42]},\"b\":101000}\n"
                "{\"at\":{\"ms\":1000},\"req\":{\"app\":\"a\"},\"b\":10,\"priority\":\"Low\"}\n",
                ", 'time_unit': 'ms', 'next_kb_ru': 0.5, 'columns': {'time': 'at.ms', "
                "'tenant': 'req.app', 'key': 'req.ids.1', 'size': 'b'}",
                "0 a 42 51 1\n1 a - 1 1 low\n");
    assert_rows("time,key,p,n,zone\n0,k,1,3,eu\n0,k,5,2,EU\n0,k,5,9,us\n0,k,1,0,eu\n",
                ", 'low_priority': '5', 'keep': 'eu', "
                "'columns': {'key': '', 'priority': 'P', 'count': 'n', 'filter': 'zone'}",
                "0 trace - 1 2 low\n0 trace - 1 3 high\n");
    assert_rows("time,tenant\n0,caf\xC3\xA9\n0,cafe\xCC\x81\n", "", "0 caf\xC3\xA9 - 1 2\n");
    assert_refused(CLEAN, ", 'columns': {'key': 'kye'}", "nearest is \"key\"", "trace.columns.key");
    assert_refused("{\"z\":1}", ", 'keep': '1', 'columns': {'filter': 'z'}", "line 1", "the time");
    assert_refused("{\"time\":0}", ", 'columns': {'key': 'user'}", "\"user\"", "trace.columns.key");
}

static const char *const COSMOS_LOGS[] = {
    "TenantId,\"TimeGenerated [UTC]\",CollectionName,PartitionKey,RequestCharge\n"
    "w,\"1/5/2026, 9:00:08.000 AM\",items,,1\n"
    "w,\"1/5/2026, 9:00:07.000 AM\",items,\"[\"\"user-42\"\"]\",2.968\n",
    "TimeGenerated,collectionName_s,partitionKey_s,requestCharge_s\n"
    "2026-01-05T09:00:07Z,items,\"[\"\"user\\u002d42\"\"]\",2.968\n2026-01-05T09:00:08Z,items,[],"
    "1\n",
    "{\"time\":\"2026-01-05T09:00:07Z\",\"properties\":{\"collectionName\":\"items\","
    "\"partitionKey\":\"[\\\"user-42\\\"]\",\"requestCharge\":\"2.968000\"}}\n"
    "{\"time\":\"2026-01-05T09:00:08Z\",\"properties\":{\"collectionName\":\"items\","
    "\"partitionKey\":\"\",\"requestCharge\":\"1.000000\"}}\n"};

START_TEST(a_cosmos_log_needs_no_settings) {
    assert_rows(COSMOS_LOGS[_i], "", "0 items user-42 2.968 1\n1 items - 1 1\n");
    g_auto(opened_trace) o = open_trace("log.csv", "", "");
    assert_contains(o.notes, "consumed RU, not demand");
    ck_assert_double_eq(test_number(o.summary, "start_s"), 1767603607);
    ck_assert_str_eq(trace_key_name(o.t, key_position("user-42", 7)), "user-42");
}

START_TEST(a_typed_key_hashes_as_its_value) {
    assert_rows("time\tkey\n0\t5\n0\t[5]\n0\t[5.0]\n0\t[\"a\",\"b\"]\n0\t[x]\n", "",
                "0 trace 5 1 1\n0 trace [\"a\",\"b\"] 1 1\n0 trace [5] 1 2\n0 trace [x] 1 1\n");
    g_auto(opened_trace) o = open_trace("log.csv", "", "");
    g_autoptr(cJSON) five = test_json("5"), levels = test_json("['a', 'b']");
    ck_assert_pstr_eq(trace_key_name(o.t, key_position_of(five)), "[5]");
    ck_assert_pstr_eq(trace_key_name(o.t, key_position_of(levels)), "[\"a\",\"b\"]");
}

START_TEST(summed_charges_are_shared_among_requests) {
    assert_rows("PartitionKey,TimeGenerated,sum_RequestCharge,count_\n[5],0,100,8\n", "",
                "0 trace [5] 12.5 8\n");
    assert_rows("partitionKey_s,TimeGenerated,sum_requestCharge_s\n[5],0,100\n", "",
                "0 trace [5] 1 100\n");
}

START_TEST(logged_429s_are_observed_and_not_replayed) {
    assert_rows("time,RequestCharge,StatusCode\n0,,429\n1,5,200\n1,5,404\n2,5,201\n", "",
                "1 trace - 5 2\n2 trace - 5 1\n");
    g_auto(opened_trace) o = open_trace("log.csv", "", "");
    ck_assert_double_eq(test_number(o.summary, "observed_throttle_rate"), 0.25);
    assert_refused("time,RequestCharge,statusCode_s,partitionKey_s\n0,5,200,\n0,5,,k\n", "",
                   "mixes", "trace.keep");
}

START_TEST(files_come_in_folders_and_archives) {
    test_write("all.csv", CLEAN);
    g_auto(test_outcome) made = test_shell(
        "gzip -k all.csv && zstd -q all.csv && mkdir -p each/deep && cd each && "
        "printf 'time,key,ru\\n0,k1,2.5\\n1,k1,3\\n' | gzip >a.csv.gz && echo x >.hidden "
        "&& echo '{\"time\":1,\"key\":\"k2\",\"ru\":1200.75}' >deep/b.jsonl");
    ck_assert_int_eq(made.status, 0);
    g_auto(opened_trace) gzip = open_trace("all.csv.gz", "", "");
    g_auto(opened_trace) zstd = open_trace("all.csv.zst", "", "");
    g_auto(opened_trace) each = open_trace("each", ", 'tenant_from': 'file'", "");
    ck_assert_pstr_eq(gzip.rows, CLEAN_ROWS);
    ck_assert_pstr_eq(zstd.rows, CLEAN_ROWS);
    ck_assert_pstr_eq(each.rows, CLEAN_ROWS);
}

static const char *const DAMAGES[] = {"gzip <whole | head -c 99999",
                                      "gzip <whole | head -c -1",
                                      "gzip <whole | head -c -8; printf 12345678",
                                      "zstd <whole | head -c 99999",
                                      "zstd <whole | head -c -1",
                                      "tar c whole | head -c 99999"};

START_TEST(a_damaged_archive_is_an_error) {
    g_auto(test_outcome) made =
        test_shell("(echo time; seq 200000) >whole; (%s) >cut", DAMAGES[_i]);
    g_auto(opened_trace) o = open_trace("cut", ", 'bad_rows': 'skip'", "");
    ck_assert_ptr_nonnull(o.error);
    assert_contains(o.error, "truncated or damaged");
}

static const char *const EXCESSES[][2] = {
    {"yes | head -c 19000000 | tr -d '\\n'", "line 1: is longer than the limit"},
    {"echo time,key; printf '0,\"'; yes | head -c 9000000", "line 2: is longer than the limit"},
    {"printf '{\"time\":\"'; head -c 9000000 /dev/zero | tr '\\0' 1", "longer than the limit"},
    {"yes '{\"a\":' | head -n 5000", "broken JSON"},
    {"echo time,tenant; seq 100001 | sed s/^/0,/", "line 100002: there are more tenants"},
};

START_TEST(input_past_a_limit_is_refused) {
    g_auto(test_outcome) made = test_shell("(%s) >big", EXCESSES[_i][0]);
    g_auto(opened_trace) o = open_trace("big", "", "");
    ck_assert_ptr_nonnull(o.error);
    assert_contains(o.error, EXCESSES[_i][1]);
}

/* Whatever its format, some row of each lies across the edge of the reader's window. */
static const char *const LONG_FILES[] = {"echo time,ru; seq 60000 | sed 's/$/,2\\r/'",
                                         "echo time,ru; seq 60000 | sed 's/$/,\"2\"/'",
                                         "seq 60000 | sed 's/.*/{\"time\": &,\\n \"ru\": \"2\"}/'"};

START_TEST(no_row_is_lost_in_a_long_file) {
    g_auto(test_outcome) made = test_shell("(%s) >long", LONG_FILES[_i]);
    g_auto(opened_trace) o = open_trace("long", "", "");
    ck_assert_msg(o.t, "%s", o.error);
    ck_assert_double_eq(test_number(o.summary, "ru"), 120000);
    ck_assert_double_eq(o.s->duration_s, 60000);
}

#define ADD_EACH(test, cases) tcase_add_loop_test(tests, test, 0, G_N_ELEMENTS(cases))

void add_tests(TCase *tests) {
    tcase_add_test(tests, day_numbers_are_not_taken_for_seconds);
    ADD_EACH(a_saved_form_gives_the_clean_rows, SAVED_FORMS);
    ADD_EACH(a_spelling_gives_the_same_instant, SPELLINGS);
    ADD_EACH(a_fault_is_named_with_its_line, FAULTS);
    ADD_EACH(a_cosmos_log_needs_no_settings, COSMOS_LOGS);
    ADD_EACH(a_damaged_archive_is_an_error, DAMAGES);
    ADD_EACH(input_past_a_limit_is_refused, EXCESSES);
    ADD_EACH(no_row_is_lost_in_a_long_file, LONG_FILES);
    tcase_add_test(tests, one_cell_settles_the_doubtful_ones_wherever_it_stands);
    tcase_add_test(tests, bad_rows_are_skipped_only_on_request_and_are_counted);
    tcase_add_test(tests, columns_are_mapped);
    tcase_add_test(tests, a_typed_key_hashes_as_its_value);
    tcase_add_test(tests, summed_charges_are_shared_among_requests);
    tcase_add_test(tests, logged_429s_are_observed_and_not_replayed);
    tcase_add_test(tests, files_come_in_folders_and_archives);
}
