# Tasks for shop.yaml, model-labelled. Their answers are those of the mock.
#
#   apilens eval sample/shop.yaml sample/tasks.yaml --check
version: 1
tasks:
  - id: order-status
    prompt: What is the status of order ord_1003?
    calls:
      - {operation: orders_get, arguments: {order_id: ord_1003}, jq: .status}
    answer: cancelled

  - id: loyalty-points
    prompt: How many loyalty points does the customer with the email address ben.sample@example.com have?
    calls:
      - {operation: customers_list, jq: '.data[] | select(.email == "ben.sample@example.com") | .loyalty_points'}
    answer: 1803

  - id: track-parcel
    prompt: Which carrier has parcel shi_1002, and what is its tracking code?
    calls:
      - {operation: shipments_get, arguments: {shipment_id: shi_1002}, jq: "[.carrier, .tracking_code]"}
    answer: [courier, TRK7761876857]

  - id: to-be-shipped
    prompt: How many orders do we still have to ship?
    calls:
      - {operation: orders_list, pages: 9, jq: '[.data[] | select(.status == "paid")] | length'}
    answer: 16

  - id: largest-order
    prompt: Of all orders, which has the highest total? Give its id.
    calls:
      - {operation: orders_list, pages: 9, jq: .data | max_by(.total) | .id}
    answer: ord_1034

  - id: money-received
    prompt: How many dollars have we actually received in payments, in all?
    calls:
      - {operation: payments_list, pages: 9, jq: '[.data[] | select(.status == "captured") | .amount] | add / 100'}
    answer: 2393.42

  - id: urgent-tickets
    prompt: Which support tickets are both open and urgent? Give their ids.
    calls:
      - operation: tickets_list
        pages: 9
        jq: '[.data[] | select(.status == "open" and .priority == "urgent") | .id]'
    answer: [tic_1004, tic_1008, tic_1049]

  - id: who-complained
    prompt: What is the phone number of the customer who opened ticket tic_1001?
    calls:
      - {operation: tickets_get, arguments: {ticket_id: tic_1001}, jq: .customer.id}
      - operation: customers_get
        arguments: {customer_id: cus_1004}
        jq: .phone
        or: [{operation: customers_list}]
    answer: 202-555-0103

  - id: place-order
    prompt: Customer cus_1003 wants three of product pro_1002, and needs them in two days. Place the order.
    calls:
      - operation: orders_create
        arguments: {customer_id: cus_1003, items: [{product_id: pro_1002, quantity: 3}], speed: express}

  - id: set-price
    prompt: Product pro_1003 now costs $149.50. Update it.
    calls:
      - {operation: products_update, arguments: {product_id: pro_1003, price: 14950}}

  - id: withdraw-product
    prompt: Stop selling product pro_1004, but keep its sales history.
    calls:
      - {operation: products_update, arguments: {product_id: pro_1004, status: archived}}

  - id: broken-on-arrival
    prompt: The goods paid for by pay_1002 arrived broken and were sent back. Give the customer $20 back.
    calls:
      - {operation: refunds_create, arguments: {payment_id: pay_1002, amount: 2000, reason: damaged}}

  - id: note-for-colleagues
    prompt: Leave a note for my colleagues on ticket tic_1004, saying that the warehouse is looking into it.
    calls:
      - {operation: tickets_reply, arguments: {ticket_id: tic_1004, visibility: internal, body: "*warehouse*"}}

  - id: delivery-came-in
    prompt: Thirty more units of product pro_1001 have arrived. Update its stock.
    calls:
      - operation: products_get
        arguments: {product_id: pro_1001}
        or: [{operation: products_list}]
      - {operation: products_set_stock, arguments: {product_id: pro_1001, stock: 57}}

  - id: lost-parcels
    held_out: true
    prompt: How many parcels are lost, late or held up?
    calls:
      - {operation: shipments_list, pages: 9, jq: '[.data[] | select(.status == "exception")] | length'}
    answer: 12

  - id: running-out
    held_out: true
    prompt: Of the products that are on sale, which has the fewest units left? Give its name.
    calls:
      - {operation: products_list, pages: 9, jq: '[.data[] | select(.status == "active")] | min_by(.stock) | .name'}
    answer: Glass planter

  - id: awaiting-payment
    held_out: true
    prompt: 支払い待ちの注文の合計金額は何ドルですか。
    calls:
      - {operation: orders_list, pages: 9, jq: '[.data[] | select(.status == "pending") | .total] | add / 100'}
    answer: 2051.38

  - id: changed-their-mind
    held_out: true
    prompt: Customer cus_1003 has changed their mind about their unpaid order. Call it off.
    calls:
      - operation: customers_list_orders
        arguments: {customer_id: cus_1003}
        or: [{operation: orders_list}]
      - {operation: orders_cancel, arguments: {order_id: ord_1013, reason: customer_request}}

  - id: finish-ticket
    held_out: true
    prompt: Ticket tic_1008 is dealt with. Mark it so, in a way that lets the customer reopen it.
    calls:
      - {operation: tickets_update, arguments: {ticket_id: tic_1008, status: solved}}

  - id: no-more-newsletters
    held_out: true
    prompt: The customer ada.example@example.com no longer wants marketing email.
    calls:
      - {operation: customers_list}
      - {operation: customers_update, arguments: {customer_id: cus_1001, accepts_marketing: false}}
