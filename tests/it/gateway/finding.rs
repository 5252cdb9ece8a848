//! Search hits and signatures, on the sample shop.

use serde_json::{Value, json};

use crate::support::{SAMPLE, Sandbox, snapshot, transcript};

fn answers(tool: &str, arguments: impl IntoIterator<Item = Value>) -> String {
    let sandbox = Sandbox::new();
    let mut client = sandbox.mcp(&[SAMPLE, "--mock", "--mode", "meta"]);
    transcript(arguments, |arguments| {
        client.tool(tool, arguments.clone()).unwrap_or_else(|fault| format!("error: {fault}"))
    })
}

#[test]
fn a_hit_is_one_line() {
    let searches = [
        json!({"query": "refund an order"}),
        json!({"query": "orders of a customer", "limit": 2}),
        json!({"query": "list", "tag": "tickets"}),
        json!({"query": "list", "tag": "support", "limit": 2}),
        json!({"query": "zebra"}),
    ];
    snapshot!(answers("search_operations", searches), @r#"
    > {"query":"refund an order"}
    orders_cancel(order_id, reason: customer_request|out_of_stock|fraud|duplicate, restock?: bool = true)  Cancel an order
      or orders_create(+customer_id, items)  Place an order
      or orders_update  Change an order's address, speed or note
    > {"query":"orders of a customer","limit":2}
    customers_list_orders(customer_id, status?: pending|paid|shipped|delivered|cancelled, limit?) paged  List a customer's orders
      → {total has_more next_cursor data{id status total currency customer{name …} channel speed items{product_name …}[] shipping_address{postal_code …} billing_address{postal_code …} is_gift note checkout{session_uuid …} created_at updated_at links{…}}[]}
      or orders_list  List orders
    > {"query":"list","tag":"tickets"}
    error: There is no tag tickets. Tags: products, customers, payments, support, orders, shipments
    > {"query":"list","tag":"support","limit":2}
    tickets_list(status?: open|waiting|solved|closed, priority?: low|normal|high|urgent = normal, customer_id?, order_id?, limit?) paged  List support tickets
      → {total has_more next_cursor data{id subject status priority customer{name …} order_id description tags[] created_at updated_at links{self messages}}[]}
      or tickets_list_messages(+ticket_id)  List a ticket's messages
    > {"query":"zebra"}
    No operation matches. The document is in English; try words such as: order, customer, product, ticket, payment, support, details, note, place, refund, reply, ship, solve, take, track, void, address, catalogue, escalate, internal, label, many, messages, price, reopen, reviews, shipment, speed, stock, units
    "#);
}

#[test]
fn a_signature_gives_arguments_and_response_fields() {
    let operations = ["orders_list", "orders_create", "tickets_update"].map(|name| json!({"operation": name}));
    snapshot!(answers("describe_operation", operations), @r#"
    > {"operation":"orders_list"}
    orders_list  GET /orders
    List orders. The oldest come first.
    status?: "pending"|"paid"|"shipped"|"delivered"|"cancelled"  // Pending orders await payment. Those that still have to be shipped are paid.
    customer_id?: string  // Only this customer's.
    channel?: "web"|"app"|"phone"|"store"
    min_total?: integer  // The lowest total, in cents.
    created_after?: string(date-time)  // Only those created after this time.
    created_before?: string(date-time)  // Only those created before this time.
    limit?: integer 1..100 = 20  // How many records a page has.
    cursor?: string  // The `next_cursor` of the page before.
    returns 200 {total has_more next_cursor data{id status total currency customer channel speed items[] shipping_address billing_address is_gift note checkout created_at updated_at links}[]}
    > {"operation":"orders_create"}
    orders_create  POST /orders
    Place an order
    customer_id: string
    items: {product_id: string, quantity?: integer 1..99 = 1}[]  // What to ship.
    speed?: "standard"|"express"|"overnight" = "standard"  // Express takes two days. Overnight costs most, so choose it only when the customer asks.
    shipping_address?: {street?: string, city?: string, postal_code?: string, country?: string /^[A-Z]{2}$/}
      shipping_address.country  // An ISO 3166 code such as JP.
    note?: string <=500 chars  // Printed on the packing slip.
    returns 201 {id status total currency customer channel speed items[] shipping_address billing_address is_gift note checkout created_at updated_at links}
    > {"operation":"tickets_update"}
    tickets_update  PATCH /tickets/{ticket_id}
    Solve, reopen or escalate a ticket
    ticket_id: string
    status?: "open"|"waiting"|"solved"|"closed"  // Waiting means that the customer must answer. Prefer solved to closed, which cannot be reopened.
    priority?: "low"|"normal"|"high"|"urgent" = "normal"  // Urgent pages the person on call, so keep it for safety and for money taken twice.
    returns 200 {id subject status priority customer order_id description tags[] created_at updated_at links}
    "#);
}

#[test]
fn one_field_is_described_by_its_name() {
    let fields = ["items", "itmes"].map(|field| json!({"operation": "orders_create", "field": field}));
    snapshot!(answers("describe_operation", fields), @r#"
    > {"operation":"orders_create","field":"items"}
    items: {…}[]  // What to ship.
    product_id: string
    quantity?: integer 1..99 = 1
    > {"operation":"orders_create","field":"itmes"}
    error: there is no field `itmes`. Use one of: customer_id, items, speed, shipping_address, note, returns, docs
    "#);
}
