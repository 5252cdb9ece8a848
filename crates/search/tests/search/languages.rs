use apilens_search::Index;

use crate::{assert_first, entries, find};

#[track_caller]
fn check(language: &str, table: &str, cases: &[(&str, &str)]) {
    let entries = entries(table);
    assert_first(&entries, cases);
    assert_eq!(Index::build(&entries).vocabulary(1).language, language);
}

const JAPANESE: &str = "
    a GET /a/{id} 請求書の取得
    b GET /items 請求書一覧の取得
    c POST /c 請求書の作成
    d DELETE /d/{id} 請求書の削除
    e PUT /e/{id} ユーザー情報の更新
    f GET /f 消費税率の取得
    g POST /g ＡＰＩキーの発行
    h POST /h お問い合わせを送信する
";

#[test]
fn japanese() {
    let cases = [
        ("請求書を登録したい", "c"),
        ("請求書の一覧", "b"),
        ("請求書を消す", "d"),
        ("ユーザを変更", "e"),
        ("ﾕｰｻﾞｰ", "e"),
        ("税", "f"),
        ("apiキー", "g"),
        ("問い合わせ", "h"),
    ];
    check("Japanese", JAPANESE, &cases);
    assert_eq!(Index::build(&entries(JAPANESE)).vocabulary(1).words, ["請求書"]);
}

#[test]
fn chinese_korean_and_thai() {
    let chinese = "a GET /a 获取订单列表\nb POST /b 创建订单\nc DELETE /c 删除用户";
    check("Chinese", chinese, &[("我想添加一个订单", "b"), ("用户", "c")]);
    let korean = "a GET /a 주문 목록 조회\nb DELETE /b 주문을 삭제합니다\nc POST /c 사용자 생성";
    check("Korean", korean, &[("주문 삭제", "b"), ("사용자를 등록", "c")]);
    check("Thai", "a GET /a ดูรายการสินค้า\nb DELETE /b ลบผู้ใช้งาน", &[("สินค้า", "a"), ("ผู้ใช้", "b")]);
}

#[test]
fn accents_case_and_inflections() {
    let french = "a POST /a Créer une dépense\nb GET /b Récupérer les élèves";
    check("French", french, &[("depenses", "a"), ("ÉLÈVE", "b"), ("e\u{301}le\u{300}ve", "b")]);
    let german = "a GET /a Alle Rechnungen abrufen\nb GET /b Die Straße für eine Adresse";
    check("German", german, &[("Rechnung", "a"), ("strasse", "b")]);
    check(
        "Russian",
        "a GET /a Список заказов\nb GET /b Получить пользователя",
        &[("заказы", "a"), ("пользователь", "b")],
    );
}

#[test]
fn a_query_in_another_language_finds_nothing() {
    assert!(find(&entries("a GET /orders List orders"), "注文の一覧を取得").is_empty());
    assert_first(&entries("a GET /orders List orders"), &[("ｏｒｄｅｒｓ", "a")]);
}
