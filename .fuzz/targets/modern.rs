#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = tfstage::fuzzing::modern(text);
});
