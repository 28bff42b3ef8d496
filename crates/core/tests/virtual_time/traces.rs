//! Reading one error: its headline, its step and its group.
//!
//! The files in `data/` are model-written and model-labelled, in the forms that users report.

use dataflow_console_core::cause::{self, Cause, Reading};
use dataflow_simulator::{Job, State, traces};
use serde::Deserialize;

use crate::world::*;

#[derive(Deserialize)]
struct Samples {
    causes: Vec<Sample>,
    pairs: Vec<Pair>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sample {
    id: String,
    messages: Vec<Repeated>,
    says: Vec<String>,
    never_says: Vec<String>,
}

#[derive(Deserialize)]
struct Repeated {
    text: String,
    times: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pair {
    id: String,
    one_group: bool,
    errors: [String; 2],
}

fn samples() -> [Samples; 2] {
    [
        include_str!("../data/causes.json"),
        include_str!("../data/more-causes.json"),
    ]
    .map(|text| serde_json::from_str(text).unwrap())
}

#[test]
fn each_sample_shows_its_cause_in_the_first_hundred_characters() {
    let mut wrong = Vec::new();
    for sample in samples().into_iter().flat_map(|samples| samples.causes) {
        let texts = sample
            .messages
            .iter()
            .flat_map(|message| std::iter::repeat_n(&message.text, message.times));
        let job = (0..).zip(texts).fold(
            Job::running("j1").in_state(State::Failed, minutes(20)),
            |job, (index, text)| job.said(seconds(600 - index), "ERROR", text),
        );
        let headline = World::with([job]).remark("j1");
        let row: String = headline.chars().take(100).collect();
        if !sample.says.iter().all(|words| row.contains(words))
            || sample
                .never_says
                .iter()
                .any(|words| headline.contains(words))
        {
            wrong.push(format!("{}: {headline}", sample.id));
        }
        println!("{}: {headline}", sample.id);
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_pair_of_samples_is_one_group_or_two() {
    let pairs = samples().into_iter().flat_map(|samples| samples.pairs);
    let wrong = pairs.filter(|pair| {
        (cause_of(&pair.errors[0]).group == cause_of(&pair.errors[1]).group) != pair.one_group
    });
    assert_eq!(wrong.map(|pair| pair.id).collect::<Vec<_>>(), [""; 0]);
}

fn cause_of(message: &str) -> Cause {
    match cause::read(message) {
        Reading::Error(cause) => cause,
        summary => panic!("{summary:?}"),
    }
}

#[test]
fn the_headline_is_the_innermost_exception_and_its_message() {
    let cases = [
        (traces::java_refused("pricing-db", 1), "ConnectException: Connection refused (pricing-db:5432)"),
        (traces::python_bad_record("n/a"), "ValueError: could not convert string to float: 'n/a'"),
        (traces::go_status("geo.internal", 503), "GET geo.internal returned status 503"),
        ("(9f3ac1d0): java.lang.RuntimeException: a.b.UserCodeException: java.io.IOException: disk: full\n\tat a.B.c(B.java:1)".into(), "IOException: disk: full"),
        ("java.lang.RuntimeException: outer\na.B.c(B.java:1)\nCaused by: java.lang.NullPointerException\na.B.d(B.java:2)".into(), "NullPointerException (outer)"),
        ("a.Outer: x a.B.c(B.java:1) Caused by: a.b.BadRow: no total at a.B.d(B.java:2) a.B.e(B.java:3)".into(), "BadRow: no total (x)"),
        ("a.RealException: real\n\tSuppressed: a.CloseException: close\n\tCaused by: a.SideException: side".into(), "RealException: real"),
        (
            "java.lang.RuntimeException: Error received from SDK harness for instruction 7: Traceback (most recent call last):\r\n  File \"a.py\", line 1, in f\r\n    row['sku']\r\nKeyError: 'sku' [while running 'Price']\r\n\r\n\tat a.B.c(B.java:1)".into(),
            "KeyError: 'sku'",
        ),
        ("Traceback (most recent call last):\n  File \"a.py\", line 1\nsocket.timeout: timed out\nmore words\n".into(), "socket.timeout: timed out"),
        ("process bundle failed for instruction 5 using plan 4 : panic: index out of range [3] goroutine 87 [running]:\nruntime/debug.Stack()".into(), "panic: index out of range [3]"),
        ("Error message from worker: The disk is full. For more information, see the guide.".into(), "The disk is full."),
    ];
    for (message, headline) in cases {
        assert_eq!(cause_of(&message).headline, headline);
    }
    assert_eq!(
        cause_of(&traces::python_bad_record("x")).step.as_deref(),
        Some("ParseInvoice")
    );
    assert_eq!(
        cause_of(&traces::go_status("a", 500)).step.as_deref(),
        Some("main.geocodeFn")
    );
}

#[test]
fn causes_that_differ_only_in_ids_times_and_values_are_one_but_hosts_and_status_codes_differ() {
    let is_same = |a: &str, b: &str| cause_of(a).group == cause_of(b).group;
    let python = |host: &str| {
        format!(
            "Traceback (most recent call last):\n  File \"a.py\"\nConnectionRefusedError: [Errno 111] Connection refused\n\nThe above exception was the direct cause of the following exception:\n\nTraceback (most recent call last):\n  File \"b.py\"\nrequests.exceptions.ConnectionError: HTTPSConnectionPool(host='{host}', port=443): Max retries"
        )
    };
    assert!(is_same(
        &traces::java_refused("db", 1),
        &traces::java_refused("db", 99_999)
    ));
    assert!(is_same(
        &traces::python_bad_record("12,40"),
        &traces::python_bad_record("n/a")
    ));
    assert!(is_same(
        "a.BadException: row 417 at 2027-01-02T03:04:05Z id 7f3a99c0-11aa",
        "a.BadException: row 9 at 2027-01-03T10:00:00Z id b0b0c1d2-93ff"
    ));
    assert!(is_same(
        "a.BadException: can't parse {\"a\": 1} of ann@example.com",
        "a.BadException: can't parse {\"b\": {}} of bo@example.org"
    ));
    assert!(is_same(
        "a.FileException: gs://in/2027/a.csv is gone",
        "a.FileException: gs://in/2026/b.csv is gone"
    ));
    assert!(!is_same(
        &traces::java_refused("db-1", 1),
        &traces::java_refused("db-2", 1)
    ));
    assert!(!is_same(&python("prices"), &python("stock")));
    assert!(!is_same(
        &traces::go_status("a", 503),
        &traces::go_status("a", 403)
    ));
    assert!(!is_same(
        "a.HttpException: 503 Service Unavailable",
        "a.HttpException: 502 Service Unavailable"
    ));
    assert!(!is_same(
        "a.NetException: no route to 10.0.0.1",
        "a.NetException: no route to 10.0.0.2"
    ));
    assert!(!is_same(
        "java.net.UnknownHostException: shard-101.internal",
        "java.net.UnknownHostException: shard-102.internal"
    ));
}

fn python(exceptions: &[&str], link: &str) -> String {
    let tracebacks: Vec<String> = exceptions
        .iter()
        .map(|last| format!("Traceback (most recent call last):\n  File \"a.py\", line 1\n{last}"))
        .collect();
    tracebacks.join(&format!("\n\n{link}\n\n"))
}

#[test]
fn an_exception_that_was_handled_is_not_the_cause_but_a_direct_cause_is() {
    let chain = [
        "KeyError: 'sku-1'",
        "psycopg2.OperationalError: no price for 'sku-1': the server closed the connection",
    ];
    let handled = python(
        &chain,
        "During handling of the above exception, another exception occurred:",
    );
    assert!(
        cause_of(&handled)
            .headline
            .starts_with("OperationalError: no price")
    );
    let caused = python(
        &chain,
        "The above exception was the direct cause of the following exception:",
    );
    assert!(
        cause_of(&caused)
            .headline
            .starts_with("KeyError: 'sku-1' (no price for")
    );
    assert!(
        cause_of(&traces::python_retries_ran_out("t"))
            .headline
            .starts_with("BigQuery 403: Exceeded rate limits")
    );
}

#[test]
fn the_reason_is_found_wherever_it_stands() {
    let cases = [
        (
            "a.RealException: the real trouble is here\n    Suppressed: a.CloseException: x\n    Caused by: a.SideException: y",
            "RealException: the real trouble is here",
        ),
        (
            "a.OuterException: x\n  Suppressed: a.B: y\n  Caused by: a.C: z\nCaused by: a.DeepException: the disk is full",
            "DeepException: the disk is full",
        ),
        (
            "a.InsertException: Some rows were rejected:\n - no such field: total\n - too long",
            "InsertException: Some rows were rejected: no such field: total",
        ),
        (
            "a.SchemaException: Unknown column: order.Total",
            "SchemaException: Unknown column: order.Total",
        ),
        (
            "java.io.IOException: Reading the manifest failed\nCaused by: java.io.EOFException",
            "EOFException (Reading the manifest failed)",
        ),
        (
            "a.Forbidden: 403 GET https://storage.googleapis.com/b/o: No access.: (403, 200)\nCaused by: a.InvalidResponse: (403, 200)",
            "Storage 403: No access.",
        ),
        (
            &traces::java_storage_denied("b"),
            "Storage 403: etl does not have storage.objects.list access to the bucket.",
        ),
    ];
    for (message, headline) in cases {
        assert_eq!(cause_of(message).headline, headline);
    }
}

#[test]
fn a_services_front_end_and_a_long_id_do_not_split_a_group() {
    let group = |text: String| cause_of(&text).group;
    let timeout = |address: &str| {
        group(format!(
            "a.ConnectTimeoutException: Connect to storage.googleapis.com/{address}:443 timed out"
        ))
    };
    let grpc = |address: &str| {
        group(format!(
            "io.grpc.StatusRuntimeException: UNAVAILABLE: last error: ipv4:{address}:443: Socket closed"
        ))
    };
    let missing = |length: usize| {
        group(format!(
            "a.IOException: Table temp_{} does not exist",
            "0123456789".repeat(length)
        ))
    };
    assert_eq!(timeout("192.0.2.1"), timeout("198.51.100.7"));
    assert_eq!(grpc("192.0.2.1"), grpc("198.51.100.7"));
    assert_ne!(grpc("10.0.0.1"), grpc("10.0.0.2"));
    assert_eq!(missing(2), missing(40));
}

#[test]
fn the_step_is_the_users_own_transform() {
    assert_eq!(
        cause_of(&traces::java_refused("db", 1)).step.unwrap(),
        "EnrichWithPrices"
    );
    assert_eq!(
        cause_of(&traces::python_retries_ran_out("t")).step.unwrap(),
        "WriteMargins"
    );
    let Reading::Summary(summary) = cause::read(traces::FOURTH_FAILURE) else {
        panic!("no summary")
    };
    assert_eq!(summary.step.unwrap(), "EnrichWithPrices");
}

/// At this size, any step that is not linear would not end.
#[test]
fn megabytes_of_any_one_marker_are_read() {
    let markers = [
        "a.BException: ",
        "Caused by: ",
        "Traceback (most recent call last):\nValueError: x\n",
        "(",
        "'a' ",
        "\"message\": ",
        "caused by:\n",
        "Root cause: ",
        "x: ",
        "{",
    ];
    for (lead, marker) in [
        "",
        "Workflow failed. Causes: a work item has failed 4 times ",
    ]
    .into_iter()
    .flat_map(|lead| markers.map(|marker| (lead, marker)))
    {
        if let Reading::Error(cause) = cause::read(&format!(
            "{lead}{}",
            marker.repeat(2_000_000 / marker.len())
        )) {
            assert!(cause.headline.chars().count() < 410);
        }
    }
}

#[test]
fn an_outline_has_the_kind_the_status_and_the_host_and_none_of_the_errors_words() {
    let cases = [
        (traces::java_refused("db", 1), "ConnectException: Connection refused (db:5432)"),
        (traces::python_bad_record("ann@example.com"), "ValueError"),
        (traces::go_status("geocoder", 503), "Status 503 (geocoder)"),
        ("a.BadRecordException: cvv:123 of Ann, seen at 10.1.2.3".into(), "BadRecordException"),
        ("java.sql.SQLException: No suitable driver found for jdbc:postgresql://orders-db:5432/shop?user=etl&password=hunter2".into(), "SQLException (orders-db:5432)"),
        ("Ann lives at 12 Elm Street".into(), "An error"),
    ];
    for (error, outline) in cases {
        assert_eq!(cause_of(&error).outline, outline);
    }
}

#[test]
fn no_form_of_address_takes_its_credentials_or_its_query_into_a_cause() {
    let addresses = [
        "jdbc:postgresql://db:5432/shop?user=etl&password=hunter2",
        "jdbc:sqlserver://db:1433;user=etl@corp;pass=hunter2",
        "jdbc:oracle:thin:etl/hunter2@db:1521",
        "postgres://etl:hunter2@db:5432/shop",
        "postgres://etl:a/hunter2?b;c@db:5432/shop",
        "amqp://etl:a@hunter2@db:5672",
        "https://hunter2=@db/path",
        "https://db/path?user=ann@example.com&sig=hunter2",
        "'host=db password=hunter2'",
    ];
    for address in addresses {
        let cause = cause_of(&format!("a.SQLException: Could not connect to {address}"));
        assert!(cause.headline.contains("db"), "{cause:?}");
        assert!(!format!("{cause:?}").contains("hunter2"), "{cause:?}");
    }
}

#[test]
fn the_step_is_the_one_that_threw_or_none() {
    let java = |thrower: &str| {
        format!(
            "a.BadException: no\n\tat {thrower}(A.java:1)\n\tat com.acme.ParseOrderFn.processElement(B.java:2)"
        )
    };
    let python = |label: &str| format!("ValueError: no [while running '{label}']");
    let cases = [
        (
            java("org.apache.beam.sdk.io.jdbc.JdbcIO$WriteFn.processElement"),
            Some("JdbcIO"),
        ),
        (
            java("org.apache.beam.sdk.transforms.MapElements$1.processElement"),
            None,
        ),
        (java("com.acme.OrdersPipeline$3.processElement"), None),
        (
            java("com.acme.OrdersPipeline$FlushFn.finishBundle"),
            Some("FlushFn"),
        ),
        (
            "DoFn[UID:4, PID:e, Name: github.com/acme/orders/transforms.EnrichFn] failed: no"
                .into(),
            Some("transforms.EnrichFn"),
        ),
        (
            python("ProcessOrders/EnrichWithCustomer/LookUpAddress"),
            Some("LookUpAddress"),
        ),
        (
            python("ProcessOrders/EnrichWithCustomer/Map(<lambda at a.py:3>)"),
            Some("EnrichWithCustomer"),
        ),
    ];
    for (error, step) in cases {
        assert_eq!(cause_of(&error).step.as_deref(), step, "{error}");
    }
}
