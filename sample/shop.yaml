openapi: 3.1.0
info:
  title: Sample Shop
  version: "1"
  description: >-
    A made-up shop for trying apilens. No server runs it: use `--mock` or `apilens mock`.
    Amounts are whole numbers in cents. Lists come in pages: pass `next_cursor` as `cursor`.
servers:
  - url: https://shop.example/v1
tags:
  - {name: customers, description: People who have an account.}
  - {name: orders, description: Purchases from checkout to delivery.}
  - {name: products, description: What is for sale and its stock.}
  - {name: payments, description: Money taken and given back.}
  - {name: shipments, description: Parcels and their tracking.}
  - {name: support, description: Tickets and their messages.}

paths:
  /customers:
    get:
      operationId: customers_list
      tags: [customers]
      summary: List customers
      parameters:
        - name: email
          in: query
          description: Find a customer by their exact email address.
          schema: {type: string, format: email}
        - name: tier
          in: query
          schema: {$ref: "#/components/schemas/Tier"}
        - name: created_after
          in: query
          description: Only those created after this time.
          schema: {type: string, format: date-time}
        - name: created_before
          in: query
          description: Only those created before this time.
          schema: {type: string, format: date-time}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/CustomerPage"}
    post:
      operationId: customers_create
      tags: [customers]
      summary: Create a customer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, email]
              properties:
                name: {type: string, maxLength: 100}
                email: {type: string, format: email}
                phone: {type: string}
                tier: {$ref: "#/components/schemas/Tier"}
                accepts_marketing: {type: boolean, description: Set it only when the customer has agreed.}
                address: {$ref: "#/components/schemas/Address"}
      responses:
        "201": {$ref: "#/components/responses/Customer"}
  /customers/{customer_id}:
    parameters: [{$ref: "#/components/parameters/CustomerId"}]
    get:
      operationId: customers_get
      tags: [customers]
      summary: Get a customer
      responses:
        "200": {$ref: "#/components/responses/Customer"}
    patch:
      operationId: customers_update
      tags: [customers]
      summary: Update a customer's details
      description: Fields that are left out stay as they are.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string, maxLength: 100}
                email: {type: string, format: email}
                phone: {type: string}
                tier: {$ref: "#/components/schemas/Tier"}
                accepts_marketing: {type: boolean, description: Set it only when the customer has agreed.}
                address: {$ref: "#/components/schemas/Address"}
      responses:
        "200": {$ref: "#/components/responses/Customer"}
    delete:
      operationId: customers_delete
      tags: [customers]
      summary: Delete a customer
      description: Erases their personal data for good. Their orders are kept.
      responses:
        "204": {description: Done.}
  /customers/{customer_id}/orders:
    parameters: [{$ref: "#/components/parameters/CustomerId"}]
    get:
      operationId: customers_list_orders
      tags: [customers]
      summary: List a customer's orders
      parameters:
        - name: status
          in: query
          schema: {$ref: "#/components/schemas/OrderStatus"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/OrderPage"}
  /orders:
    get:
      operationId: orders_list
      tags: [orders]
      summary: List orders
      description: The oldest come first.
      parameters:
        - name: status
          in: query
          schema: {$ref: "#/components/schemas/OrderStatus"}
        - name: customer_id
          in: query
          description: Only this customer's.
          schema: {type: string}
        - name: channel
          in: query
          schema: {$ref: "#/components/schemas/Channel"}
        - name: min_total
          in: query
          description: The lowest total, in cents.
          schema: {type: integer}
        - name: created_after
          in: query
          description: Only those created after this time.
          schema: {type: string, format: date-time}
        - name: created_before
          in: query
          description: Only those created before this time.
          schema: {type: string, format: date-time}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/OrderPage"}
    post:
      operationId: orders_create
      tags: [orders]
      summary: Place an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_id, items]
              properties:
                customer_id: {type: string}
                items:
                  type: array
                  description: What to ship.
                  minItems: 1
                  items:
                    type: object
                    required: [product_id]
                    properties:
                      product_id: {type: string}
                      quantity: {type: integer, minimum: 1, maximum: 99, default: 1}
                speed: {$ref: "#/components/schemas/Speed"}
                shipping_address: {$ref: "#/components/schemas/Address"}
                note: {type: string, maxLength: 500, description: Printed on the packing slip.}
      responses:
        "201": {$ref: "#/components/responses/Order"}
  /orders/{order_id}:
    parameters: [{$ref: "#/components/parameters/OrderId"}]
    get:
      operationId: orders_get
      tags: [orders]
      summary: Get an order
      responses:
        "200": {$ref: "#/components/responses/Order"}
    patch:
      operationId: orders_update
      tags: [orders]
      summary: Change an order's address, speed or note
      description: Possible until the order is shipped.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                shipping_address: {$ref: "#/components/schemas/Address"}
                speed: {$ref: "#/components/schemas/Speed"}
                note: {type: string, maxLength: 500}
      responses:
        "200": {$ref: "#/components/responses/Order"}
  /orders/{order_id}/cancel:
    parameters: [{$ref: "#/components/parameters/OrderId"}]
    post:
      operationId: orders_cancel
      tags: [orders]
      summary: Cancel an order
      description: Possible until the order is shipped. After that, refund its payment.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason:
                  type: string
                  enum: [customer_request, out_of_stock, fraud, duplicate]
                  description: Use fraud only when it is confirmed, since it also blocks the customer.
                restock: {type: boolean, default: true, description: Put the items back on sale.}
      responses:
        "204": {description: Done.}
  /products:
    get:
      operationId: products_list
      tags: [products]
      summary: List products
      parameters:
        - name: category
          in: query
          schema: {$ref: "#/components/schemas/Category"}
        - name: status
          in: query
          schema: {$ref: "#/components/schemas/ProductStatus"}
        - name: sku
          in: query
          description: Find a product by its SKU.
          schema: {$ref: "#/components/schemas/Sku"}
        - name: max_price
          in: query
          description: The highest price, in cents.
          schema: {type: integer}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/ProductPage"}
    post:
      operationId: products_create
      tags: [products]
      summary: Add a product to the catalogue
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, sku, price]
              properties:
                name: {type: string, maxLength: 120}
                sku: {$ref: "#/components/schemas/Sku"}
                description: {type: string}
                category: {$ref: "#/components/schemas/Category"}
                price: {type: integer, minimum: 1, description: "In cents: 1250 is 12.50."}
                status: {$ref: "#/components/schemas/ProductStatus"}
      responses:
        "201": {$ref: "#/components/responses/Product"}
  /products/{product_id}:
    parameters: [{$ref: "#/components/parameters/ProductId"}]
    get:
      operationId: products_get
      tags: [products]
      summary: Get a product
      responses:
        "200": {$ref: "#/components/responses/Product"}
    patch:
      operationId: products_update
      tags: [products]
      summary: Change a product's price or details
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string, maxLength: 120}
                sku: {$ref: "#/components/schemas/Sku"}
                description: {type: string}
                category: {$ref: "#/components/schemas/Category"}
                price: {type: integer, minimum: 1, description: "In cents: 1250 is 12.50."}
                status: {$ref: "#/components/schemas/ProductStatus"}
      responses:
        "200": {$ref: "#/components/responses/Product"}
    delete:
      operationId: products_delete
      tags: [products]
      summary: Delete a product
      description: To take a product off sale and keep its history, set its status to archived instead.
      responses:
        "204": {description: Done.}
  /products/{product_id}/stock:
    parameters: [{$ref: "#/components/parameters/ProductId"}]
    put:
      operationId: products_set_stock
      tags: [products]
      summary: Set how many units are in stock
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [stock]
              properties:
                stock: {type: integer, minimum: 0, description: "The new count, not the change."}
      responses:
        "200": {$ref: "#/components/responses/Product"}
  /products/{product_id}/reviews:
    parameters: [{$ref: "#/components/parameters/ProductId"}]
    get:
      operationId: products_list_reviews
      tags: [products]
      summary: List a product's reviews
      parameters:
        - name: rating
          in: query
          description: Only those with this many stars.
          schema: {type: integer, minimum: 1, maximum: 5}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/ReviewPage"}
  /payments:
    get:
      operationId: payments_list
      tags: [payments]
      summary: List payments
      parameters:
        - name: status
          in: query
          schema: {$ref: "#/components/schemas/PaymentStatus"}
        - name: order_id
          in: query
          description: Only this order's.
          schema: {type: string}
        - name: method
          in: query
          schema: {$ref: "#/components/schemas/PaymentMethod"}
        - name: created_after
          in: query
          description: Only those created after this time.
          schema: {type: string, format: date-time}
        - name: created_before
          in: query
          description: Only those created before this time.
          schema: {type: string, format: date-time}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/PaymentPage"}
    post:
      operationId: payments_create
      tags: [payments]
      summary: Take a payment for an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [order_id, amount, method]
              properties:
                order_id: {type: string}
                amount: {type: integer, minimum: 1, description: "In cents: 1250 is 12.50."}
                method: {$ref: "#/components/schemas/PaymentMethod"}
      responses:
        "201": {$ref: "#/components/responses/Payment"}
  /payments/{payment_id}:
    parameters: [{$ref: "#/components/parameters/PaymentId"}]
    get:
      operationId: payments_get
      tags: [payments]
      summary: Get a payment
      responses:
        "200": {$ref: "#/components/responses/Payment"}
  /payments/{payment_id}/refunds:
    parameters: [{$ref: "#/components/parameters/PaymentId"}]
    post:
      operationId: refunds_create
      tags: [payments]
      summary: Refund a payment
      description: Gives money back to the customer. It cannot be undone.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                amount: {type: integer, minimum: 1, description: In cents. Leave it out to refund everything.}
                reason: {$ref: "#/components/schemas/RefundReason"}
      responses:
        "201": {$ref: "#/components/responses/Refund"}
  /refunds:
    get:
      operationId: refunds_list
      tags: [payments]
      summary: List refunds
      parameters:
        - name: payment_id
          in: query
          description: Only this payment's.
          schema: {type: string}
        - name: reason
          in: query
          schema: {$ref: "#/components/schemas/RefundReason"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/RefundPage"}
  /refunds/{refund_id}:
    parameters: [{$ref: "#/components/parameters/RefundId"}]
    get:
      operationId: refunds_get
      tags: [payments]
      summary: Get a refund
      responses:
        "200": {$ref: "#/components/responses/Refund"}
  /shipments:
    get:
      operationId: shipments_list
      tags: [shipments]
      summary: List shipments
      parameters:
        - name: status
          in: query
          schema: {$ref: "#/components/schemas/ShipmentStatus"}
        - name: order_id
          in: query
          description: Only this order's.
          schema: {type: string}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/ShipmentPage"}
    post:
      operationId: shipments_create
      tags: [shipments]
      summary: Ship an order
      description: Buys a label and tells the customer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [order_id, weight_grams]
              properties:
                order_id: {type: string}
                speed: {$ref: "#/components/schemas/Speed"}
                weight_grams: {type: integer, minimum: 1, maximum: 30000}
      responses:
        "201": {$ref: "#/components/responses/Shipment"}
  /shipments/{shipment_id}:
    parameters: [{$ref: "#/components/parameters/ShipmentId"}]
    get:
      operationId: shipments_get
      tags: [shipments]
      summary: Track a shipment
      responses:
        "200": {$ref: "#/components/responses/Shipment"}
    delete:
      operationId: shipments_void
      tags: [shipments]
      summary: Void a shipping label
      description: Possible until the carrier has the parcel.
      responses:
        "204": {description: Done.}
  /tickets:
    get:
      operationId: tickets_list
      tags: [support]
      summary: List support tickets
      parameters:
        - name: status
          in: query
          schema: {$ref: "#/components/schemas/TicketStatus"}
        - name: priority
          in: query
          schema: {$ref: "#/components/schemas/Priority"}
        - name: customer_id
          in: query
          description: Only this customer's.
          schema: {type: string}
        - name: order_id
          in: query
          description: Only this order's.
          schema: {type: string}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/TicketPage"}
    post:
      operationId: tickets_create
      tags: [support]
      summary: Open a support ticket
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_id, subject]
              properties:
                customer_id: {type: string}
                order_id: {type: string}
                subject: {type: string, maxLength: 120}
                description: {type: string}
                priority: {$ref: "#/components/schemas/Priority"}
      responses:
        "201": {$ref: "#/components/responses/Ticket"}
  /tickets/{ticket_id}:
    parameters: [{$ref: "#/components/parameters/TicketId"}]
    get:
      operationId: tickets_get
      tags: [support]
      summary: Get a support ticket
      responses:
        "200": {$ref: "#/components/responses/Ticket"}
    patch:
      operationId: tickets_update
      tags: [support]
      summary: Solve, reopen or escalate a ticket
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                status: {$ref: "#/components/schemas/TicketStatus"}
                priority: {$ref: "#/components/schemas/Priority"}
      responses:
        "200": {$ref: "#/components/responses/Ticket"}
  /tickets/{ticket_id}/messages:
    parameters: [{$ref: "#/components/parameters/TicketId"}]
    get:
      operationId: tickets_list_messages
      tags: [support]
      summary: List a ticket's messages
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200": {$ref: "#/components/responses/MessagePage"}
    post:
      operationId: tickets_reply
      tags: [support]
      summary: Reply to a ticket or add an internal note
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [body, visibility]
              properties:
                body: {type: string}
                visibility: {$ref: "#/components/schemas/Visibility"}
      responses:
        "201": {$ref: "#/components/responses/Message"}

components:
  parameters:
    Limit:
      name: limit
      in: query
      description: How many records a page has.
      schema: {type: integer, minimum: 1, maximum: 100, default: 20}
    Cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: {type: string}
    CustomerId: {name: customer_id, in: path, required: true, schema: {type: string}}
    OrderId: {name: order_id, in: path, required: true, schema: {type: string}}
    ProductId: {name: product_id, in: path, required: true, schema: {type: string}}
    PaymentId: {name: payment_id, in: path, required: true, schema: {type: string}}
    RefundId: {name: refund_id, in: path, required: true, schema: {type: string}}
    ShipmentId: {name: shipment_id, in: path, required: true, schema: {type: string}}
    TicketId: {name: ticket_id, in: path, required: true, schema: {type: string}}

  responses:
    CustomerPage:
      description: A page of customers.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Customer"}}
    Customer:
      description: The customer.
      content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}
    OrderPage:
      description: A page of orders.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Order"}}
    Order:
      description: The order.
      content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
    ProductPage:
      description: A page of products.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Product"}}
    Product:
      description: The product.
      content: {application/json: {schema: {$ref: "#/components/schemas/Product"}}}
    ReviewPage:
      description: A page of reviews.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Review"}}
    PaymentPage:
      description: A page of payments.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Payment"}}
    Payment:
      description: The payment.
      content: {application/json: {schema: {$ref: "#/components/schemas/Payment"}}}
    Refund:
      description: The refund.
      content: {application/json: {schema: {$ref: "#/components/schemas/Refund"}}}
    RefundPage:
      description: A page of refunds.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Refund"}}
    ShipmentPage:
      description: A page of shipments.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Shipment"}}
    Shipment:
      description: The shipment.
      content: {application/json: {schema: {$ref: "#/components/schemas/Shipment"}}}
    TicketPage:
      description: A page of tickets.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Ticket"}}
    Ticket:
      description: The ticket.
      content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
    MessagePage:
      description: A page of messages.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Page"
            properties:
              data: {type: array, items: {$ref: "#/components/schemas/Message"}}
    Message:
      description: The message.
      content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}

  schemas:
    Page:
      type: object
      required: [data, total, has_more, next_cursor]
      properties:
        total: {type: integer, description: "How many records match, over all pages."}
        has_more: {type: boolean}
        next_cursor: {type: [string, "null"]}
    Customer:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        email: {type: string, format: email}
        phone: {type: string}
        tier: {$ref: "#/components/schemas/Tier"}
        accepts_marketing: {type: boolean}
        loyalty_points: {type: integer, minimum: 0, maximum: 5000}
        locale: {type: string}
        timezone: {type: string}
        address: {$ref: "#/components/schemas/Address"}
        note: {type: string}
        avatar_url: {type: string, format: uri}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        links:
          type: object
          properties:
            self: {type: string, format: uri}
            orders: {type: string, format: uri}
            tickets: {type: string, format: uri}
    CustomerSummary:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        email: {type: string, format: email}
        tier: {$ref: "#/components/schemas/Tier"}
        avatar_url: {type: string, format: uri}
    Address:
      type: object
      properties:
        street: {type: string}
        city: {type: string}
        postal_code: {type: string}
        country: {type: string, pattern: "^[A-Z]{2}$", description: An ISO 3166 code such as JP.}
    Order:
      type: object
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/OrderStatus"}
        total: {type: integer, minimum: 1500, maximum: 60000, description: In cents.}
        currency: {type: string, enum: [USD]}
        customer: {$ref: "#/components/schemas/CustomerSummary"}
        channel: {$ref: "#/components/schemas/Channel"}
        speed: {$ref: "#/components/schemas/Speed"}
        items: {type: array, minItems: 1, items: {$ref: "#/components/schemas/OrderItem"}}
        shipping_address: {$ref: "#/components/schemas/Address"}
        billing_address: {$ref: "#/components/schemas/Address"}
        is_gift: {type: boolean}
        note: {type: string}
        checkout:
          type: object
          properties:
            session_uuid: {type: string, format: uuid}
            ip_address: {type: string, format: ipv4}
            locale: {type: string}
            referrer_url: {type: string, format: uri}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        links:
          type: object
          properties:
            self: {type: string, format: uri}
            invoice: {type: string, format: uri}
            payments: {type: string, format: uri}
            shipments: {type: string, format: uri}
    OrderItem:
      type: object
      properties:
        product_id: {type: string}
        product_name: {type: string}
        quantity: {type: integer, minimum: 1, maximum: 99}
        gift_wrap: {type: boolean}
        image_url: {type: string, format: uri}
    Product:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        sku: {$ref: "#/components/schemas/Sku"}
        status: {$ref: "#/components/schemas/ProductStatus"}
        category: {$ref: "#/components/schemas/Category"}
        price: {type: integer, minimum: 500, maximum: 20000, description: In cents.}
        currency: {type: string, enum: [USD]}
        stock: {type: integer, minimum: 0, maximum: 200, description: Units that can be sold now.}
        description: {type: string}
        tags: {type: array, items: {type: string}}
        package:
          type: object
          properties:
            weight_grams: {type: integer, minimum: 50, maximum: 9000}
            width_mm: {type: integer, minimum: 20, maximum: 900}
            height_mm: {type: integer, minimum: 20, maximum: 900}
            depth_mm: {type: integer, minimum: 20, maximum: 900}
        image_url: {type: string, format: uri}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        links:
          type: object
          properties:
            self: {type: string, format: uri}
            reviews: {type: string, format: uri}
            storefront: {type: string, format: uri}
    Review:
      type: object
      properties:
        id: {type: string}
        product_id: {type: string}
        customer: {$ref: "#/components/schemas/CustomerSummary"}
        rating: {type: integer, minimum: 1, maximum: 5}
        comment: {type: string}
        is_verified: {type: boolean}
        created_at: {type: string, format: date-time}
    Payment:
      type: object
      properties:
        id: {type: string}
        order_id: {type: string}
        status: {$ref: "#/components/schemas/PaymentStatus"}
        amount: {type: integer, minimum: 1500, maximum: 60000, description: In cents.}
        currency: {type: string, enum: [USD]}
        method: {$ref: "#/components/schemas/PaymentMethod"}
        fee: {type: integer, minimum: 30, maximum: 900, description: In cents.}
        risk:
          type: object
          properties:
            score: {type: integer, minimum: 0, maximum: 99}
            ip_address: {type: string, format: ipv4}
            country: {type: string}
        billing_address: {$ref: "#/components/schemas/Address"}
        receipt_url: {type: string, format: uri}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        links:
          type: object
          properties:
            self: {type: string, format: uri}
            order: {type: string, format: uri}
            refunds: {type: string, format: uri}
    Refund:
      type: object
      properties:
        id: {type: string}
        payment_id: {type: string}
        amount: {type: integer, minimum: 100, maximum: 1500, description: In cents.}
        currency: {type: string, enum: [USD]}
        reason: {$ref: "#/components/schemas/RefundReason"}
        created_at: {type: string, format: date-time}
        links:
          type: object
          properties:
            self: {type: string, format: uri}
            payment: {type: string, format: uri}
    Shipment:
      type: object
      properties:
        id: {type: string}
        order_id: {type: string}
        status: {$ref: "#/components/schemas/ShipmentStatus"}
        carrier: {type: string, enum: [post, courier, freight]}
        speed: {$ref: "#/components/schemas/Speed"}
        tracking_code: {type: string, pattern: "^TRK[0-9]{10}$"}
        weight_grams: {type: integer, minimum: 1, maximum: 30000}
        destination: {$ref: "#/components/schemas/Address"}
        estimated_delivery: {type: string, format: date}
        label_url: {type: string, format: uri}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        links:
          type: object
          properties:
            self: {type: string, format: uri}
            order: {type: string, format: uri}
            tracking: {type: string, format: uri}
    Ticket:
      type: object
      properties:
        id: {type: string}
        subject: {type: string}
        status: {$ref: "#/components/schemas/TicketStatus"}
        priority: {$ref: "#/components/schemas/Priority"}
        customer: {$ref: "#/components/schemas/CustomerSummary"}
        order_id: {type: string}
        description: {type: string}
        tags: {type: array, items: {type: string}}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        links:
          type: object
          properties:
            self: {type: string, format: uri}
            messages: {type: string, format: uri}
    Message:
      type: object
      properties:
        id: {type: string}
        ticket_id: {type: string}
        body: {type: string}
        visibility: {$ref: "#/components/schemas/Visibility"}
        created_at: {type: string, format: date-time}
    Sku: {type: string, pattern: "^[A-Z]{3}-[0-9]{4}$", description: "Three capitals, a dash and four digits."}
    Tier:
      type: string
      enum: [standard, plus, wholesale]
      description: Plus ships free. Wholesale is only for businesses, which pay by invoice.
    OrderStatus:
      type: string
      enum: [pending, paid, shipped, delivered, cancelled]
      description: Pending orders await payment. Those that still have to be shipped are paid.
    Channel:
      type: string
      enum: [web, app, phone, store]
    Speed:
      type: string
      enum: [standard, express, overnight]
      default: standard
      description: Express takes two days. Overnight costs most, so choose it only when the customer asks.
    Category:
      type: string
      enum: [kitchen, furniture, lighting, garden, stationery]
    ProductStatus:
      type: string
      enum: [draft, active, archived]
      description: Only active products are on sale. Archive one to withdraw it and keep its history.
    PaymentStatus:
      type: string
      enum: [authorized, captured, failed, refunded]
      description: Money has been received only when a payment is captured.
    PaymentMethod:
      type: string
      enum: [card, bank_transfer, wallet, invoice]
    RefundReason:
      type: string
      enum: [damaged, not_received, returned, goodwill]
      description: Use damaged for anything that arrived broken, even if it was sent back, so that the carrier pays.
    ShipmentStatus:
      type: string
      enum: [label_created, in_transit, delivered, exception]
      description: A parcel that is lost, late or held is an exception.
    TicketStatus:
      type: string
      enum: [open, waiting, solved, closed]
      description: Waiting means that the customer must answer. Prefer solved to closed, which cannot be reopened.
    Priority:
      type: string
      enum: [low, normal, high, urgent]
      default: normal
      description: Urgent pages the person on call, so keep it for safety and for money taken twice.
    Visibility:
      type: string
      enum: [public, internal]
      description: A public message is emailed to the customer at once. Notes for colleagues must be internal.
