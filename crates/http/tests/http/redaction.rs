use apilens_http::{CredentialSettings, REDACTED, Redactor};
use proptest::prelude::*;

fn of_basic_auth(pair: &str) -> Redactor {
    CredentialSettings { basic_auth: Some(pair.into()), ..Default::default() }.redactor()
}

fn data(redactor: &Redactor, text: &str) -> String {
    redactor
        .data(text.as_bytes())
        .map_or(text.into(), |clean| String::from_utf8(clean.into()).unwrap())
        .replace(REDACTED, "█")
}

#[test]
fn a_password_that_is_an_ordinary_word_stays_in_data() {
    for (pair, text) in [
        ("admin:admin", r#"{"role":"admin","path":"admin/readme.txt"}"#),
        ("bob:1234", r#"{"id":1234,"key":1234,"token":1234,"code":"1234"}"#),
        ("admin:admin", r#"{"roleKey":"admin","token_owner":"admin","session_user":"admin"}"#),
        ("admin:admin", r#"["mailto:admin@shop.test","https://shop.test/","user:admin@shop.test"]"#),
        ("bob:postgres", r#"{"engine":"postgres"}"#),
        ("gitea-admin:gitea-admin", r#"{"login":"gitea-admin"}"#),
    ] {
        assert_eq!(data(&of_basic_auth(pair), text), text);
    }
}

#[test]
fn the_same_password_is_hidden_where_the_text_calls_it_one() {
    let redactor = of_basic_auth("bob:admin");
    assert_eq!(data(&redactor, r#"{"role":"admin","db_password": "admin"}"#), r#"{"role":"admin","db_password": "█"}"#);
    assert_eq!(data(&redactor, "/login?pwd=admin and http://bob:admin@host"), "/login?pwd=█ and http://bob:█@host");
    assert_eq!(data(&redactor, "Basic Ym9iOmFkbWlu"), "Basic █");
    assert_eq!(redactor.message("wrong password admin"), format!("wrong password {REDACTED}"));
}

#[test]
fn a_secret_of_two_characters_is_not_hidden() {
    assert_eq!(of_basic_auth("bob:x7").message("password=x7"), "password=x7");
    assert_eq!(of_basic_auth("bob:x7q").message("password=x7q"), format!("password={REDACTED}"));
}

#[test]
fn random_letters_are_no_word() {
    assert_eq!(data(&of_basic_auth("bob:qzkxvbuwmr"), r#"["qzkxvbuwmr"]"#), r#"["█"]"#);
}

#[test]
fn a_variable_is_hidden_in_data_only_if_its_name_says_that_it_is_secret() {
    let variables = [
        ("ACCOUNT", "AC81f3d2e9"),
        ("BOT_TOKEN", "77:Zq8vK2mX"),
        ("HOST", "shop.example"),
        ("HOOK", "https://h.example/api/T0X4e9Qw"),
    ];
    let settings = CredentialSettings {
        urls: vec!["https://shop.example/AC81f3d2e9".parse().unwrap()],
        variables: variables.map(|(name, value)| (name.into(), value.into())).into(),
        ..Default::default()
    };
    let text = "shop.example/api/AC81f3d2e9/77:Zq8vK2mX/T0X4e9Qw";
    assert_eq!(data(&settings.redactor(), text), "shop.example/api/AC81f3d2e9/█/T0X4e9Qw");
    assert_eq!(settings.redactor().prose(text).replace(REDACTED, "█"), "shop.example/api/█/█/█");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_real_secret_is_hidden_in_every_spelling(secret in r#"[A-Z][0-9][ -~]{8,24}[a-z]"#, before in "[ -~]{0,12}") {
        let mut redactor = Redactor::default();
        redactor.add(&secret);
        let in_url: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        for spelling in [secret.clone(), in_url, secret.replace('\\', r"\\").replace('"', "\\\"")] {
            prop_assert_eq!(data(&redactor, &format!("{before}{spelling}.")), format!("{before}█."));
        }
    }
}
