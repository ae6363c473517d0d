BEGIN TRANSACTION;
CREATE TABLE wakes (id INTEGER PRIMARY KEY, wake TEXT, delay REAL);
INSERT INTO "wakes" VALUES(1,'{"repo": "acme/shop", "number": 2, "branch": null, "before": null, "commit": null}',1.0);
COMMIT;
