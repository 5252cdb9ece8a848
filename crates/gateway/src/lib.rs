//! The tools of apilens: select, bind, authenticate, send and page.
