BEGIN TRANSACTION;
CREATE TABLE bayesopt_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT bayesopt_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "bayesopt_version" VALUES('0002');
CREATE TABLE candidates (
	study INTEGER NOT NULL, 
	content BLOB NOT NULL, 
	PRIMARY KEY (study), 
	FOREIGN KEY(study) REFERENCES studies ("key") ON DELETE CASCADE
);
CREATE TABLE events (
	study INTEGER NOT NULL, 
	revision BIGINT NOT NULL, 
	time DOUBLE NOT NULL, 
	who TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	trial BIGINT, 
	change JSON NOT NULL, 
	PRIMARY KEY (study, revision), 
	FOREIGN KEY(study) REFERENCES studies ("key") ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "events" VALUES(1,1,1798885768.36,'owner','created',NULL,'{"old": {}, "new": {"definition": {"parameters": [{"name": "rate", "float_range": {"low": 0.001, "high": 1.0, "log": true}, "guess": {"real": 0.1}}, {"name": "angle", "float_range": {"low": 0.0, "high": 360.0, "step": 15.0, "periodic": true}}, {"name": "n", "int_range": {"low": "0", "high": "9223372036854775807", "step": "1"}}, {"name": "kind", "categorical": {"values": [{"text": "\u6e29"}, {"integer": "1"}, {"flag": true}, {}]}}, {"name": "size", "ordinal": {"values": [{"integer": "16"}, {"integer": "32"}]}, "when": {"kind": {"values": [{"text": "\u6e29"}]}}}], "minimize": ["loss"], "seed": "1"}}}');
INSERT INTO "events" VALUES(1,2,1798885769.029,'owner','running',1,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(1,3,1798885769.029,'owner','running',2,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(1,4,1798885769.029,'owner','running',3,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(1,5,1798885769.036,'owner','completed',1,'{"old": {"state": "running", "metrics": {}}, "new": {"state": "completed", "metrics": {"loss": 0.10000000000000006}}}');
INSERT INTO "events" VALUES(1,6,1798885769.047,'owner','completed',2,'{"old": {"state": "running", "metrics": {}}, "new": {"state": "completed", "metrics": {"loss": 0.05114186707993904}}}');
INSERT INTO "events" VALUES(1,7,1798885769.057,'owner','completed',3,'{"old": {"state": "running", "metrics": {}}, "new": {"state": "completed", "metrics": {"loss": 0.19044433093008278}}}');
INSERT INTO "events" VALUES(2,1,1798885769.081,'owner','created',NULL,'{"old": {}, "new": {"definition": {"parameters": [{"name": "rate", "float_range": {"low": 0.001, "high": 1.0, "log": true}, "guess": {"real": 0.1}}, {"name": "angle", "float_range": {"low": 0.0, "high": 360.0, "step": 15.0, "periodic": true}}, {"name": "n", "int_range": {"low": "0", "high": "9223372036854775807", "step": "1"}}, {"name": "kind", "categorical": {"values": [{"text": "\u6e29"}, {"integer": "1"}, {"flag": true}, {}]}}, {"name": "size", "ordinal": {"values": [{"integer": "16"}, {"integer": "32"}]}, "when": {"kind": {"values": [{"text": "\u6e29"}]}}}], "minimize": ["loss"], "budget": "50", "seed": "2", "constraints": ["rate * angle <= 300"], "outcome_constraints": ["haze <= 2"], "cost": "hours", "learn_from": ["older"], "track": ["colour"]}}}');
INSERT INTO "events" VALUES(2,2,1798885769.099,'owner','running',1,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,3,1798885769.106,'owner','completed',1,'{"old": {"state": "running", "metrics": {}, "stderr": {}, "gradient": {}}, "new": {"state": "completed", "metrics": {"loss": 0.0, "haze": 0.0, "hours": 1.5}, "stderr": {"loss": 0.1}, "gradient": {"rate": 1.0}}}');
INSERT INTO "events" VALUES(2,4,1798885769.117,'owner','running',2,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,5,1798885769.123,'owner','completed',2,'{"old": {"state": "running", "params": {"rate": 0.05114186707993904, "angle": 45.0, "n": 6357516586575905792, "kind": "\u6e29", "size": 32}, "metrics": {}, "stderr": {}}, "new": {"state": "completed", "params": {"rate": 0.05, "angle": 45.0, "n": 6357516586575905792, "kind": "\u6e29", "size": 32}, "metrics": {"loss": 0.4, "haze": 0.4, "hours": 1.5}, "stderr": {"loss": 0.1}}}');
INSERT INTO "events" VALUES(2,6,1798885769.134,'owner','running',3,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,7,1798885769.142,'owner','completed',3,'{"old": {"state": "running", "metrics": {}, "stderr": {}, "note": ""}, "new": {"state": "completed", "metrics": {"loss": 0.8, "haze": 0.8, "hours": 1.5}, "stderr": {"loss": 0.1}, "note": "a\u0000b"}}');
INSERT INTO "events" VALUES(2,8,1798885769.209,'owner','running',4,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,9,1798885769.218,'owner','completed',4,'{"old": {"state": "running", "metrics": {}, "stderr": {}}, "new": {"state": "completed", "metrics": {"loss": 1.2000000000000002, "haze": 1.2000000000000002, "hours": 1.5}, "stderr": {"loss": 0.1}}}');
INSERT INTO "events" VALUES(2,10,1798885769.264,'owner','running',5,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,11,1798885769.274,'owner','completed',5,'{"old": {"state": "running", "metrics": {}, "stderr": {}}, "new": {"state": "completed", "metrics": {"loss": 1.6, "haze": 1.6, "hours": 1.5}, "stderr": {"loss": 0.1}}}');
INSERT INTO "events" VALUES(2,12,1798885769.329,'owner','running',6,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,13,1798885769.337,'owner','completed',6,'{"old": {"state": "running", "metrics": {}, "stderr": {}}, "new": {"state": "completed", "metrics": {"loss": 2.0, "haze": 2.0, "hours": 1.5}, "stderr": {"loss": 0.1}}}');
INSERT INTO "events" VALUES(2,14,1798885769.389,'owner','running',7,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,15,1798885769.394,'owner','completed',7,'{"old": {"state": "running", "metrics": {}, "stderr": {}}, "new": {"state": "completed", "metrics": {"loss": 2.4000000000000004, "haze": 2.4000000000000004, "hours": 1.5}, "stderr": {"loss": 0.1}}}');
INSERT INTO "events" VALUES(2,16,1798885769.442,'owner','running',8,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,17,1798885769.45,'owner','failed',8,'{"old": {"state": "running"}, "new": {"state": "failed"}, "reason": "boiled"}');
INSERT INTO "events" VALUES(2,18,1798885769.497,'owner','running',9,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,19,1798885769.506,'owner','cancelled',9,'{"old": {"state": "running"}, "new": {"state": "cancelled"}}');
INSERT INTO "events" VALUES(2,20,1798885769.556,'owner','running',10,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,21,1798885769.578,'owner','stopped',10,'{"old": {"state": "running"}, "new": {"state": "stopped"}}');
INSERT INTO "events" VALUES(2,22,1798885769.65,'owner','running',11,'{"new": {"state": "running", "metrics": {}}}');
INSERT INTO "events" VALUES(2,23,1798885769.67,'owner','queued',12,'{"new": {"state": "queued", "metrics": {}}}');
INSERT INTO "events" VALUES(2,24,1798885769.678,'owner','completed',13,'{"new": {"state": "completed", "metrics": {"loss": 1.0, "haze": 1.0, "hours": 1.5, "colour": 3.0}}}');
INSERT INTO "events" VALUES(2,25,1798885769.689,'owner','corrected',2,'{"old": {"metrics": {"loss": 0.4, "haze": 0.4, "hours": 1.5}}, "new": {"metrics": {"loss": 0.3, "haze": 0.3, "hours": 1.5}}, "reason": "typo"}');
INSERT INTO "events" VALUES(2,26,1798885769.692,'owner','excluded',3,'{"old": {"excluded": false}, "new": {"excluded": true}, "reason": "dirty"}');
INSERT INTO "events" VALUES(2,27,1798885769.712,'owner','updated',NULL,'{"old": {"definition": {"parameters": [{"name": "rate", "float_range": {"low": 0.001, "high": 1.0, "log": true}, "guess": {"real": 0.1}}, {"name": "angle", "float_range": {"low": 0.0, "high": 360.0, "step": 15.0, "periodic": true}}, {"name": "n", "int_range": {"low": "0", "high": "9223372036854775807", "step": "1"}}, {"name": "kind", "categorical": {"values": [{"text": "\u6e29"}, {"integer": "1"}, {"flag": true}, {}]}}, {"name": "size", "ordinal": {"values": [{"integer": "16"}, {"integer": "32"}]}, "when": {"kind": {"values": [{"text": "\u6e29"}]}}}], "minimize": ["loss"], "budget": "50", "seed": "2", "constraints": ["rate * angle <= 300"], "outcome_constraints": ["haze <= 2"], "cost": "hours", "learn_from": ["older"], "track": ["colour"]}}, "new": {"definition": {"parameters": [{"name": "rate", "float_range": {"low": 0.001, "high": 1.0, "log": true}, "guess": {"real": 0.1}}, {"name": "angle", "float_range": {"low": 0.0, "high": 360.0, "step": 15.0, "periodic": true}}, {"name": "n", "int_range": {"low": "0", "high": "9223372036854775807", "step": "1"}}, {"name": "kind", "categorical": {"values": [{"text": "\u6e29"}, {"integer": "1"}, {"flag": true}], "known": [{"text": "\u6e29"}, {"integer": "1"}, {"flag": true}, {}]}}, {"name": "size", "ordinal": {"values": [{"integer": "16"}, {"integer": "32"}]}, "when": {"kind": {"values": [{"text": "\u6e29"}]}}}], "minimize": ["loss"], "budget": "50", "seed": "2", "constraints": ["rate * angle <= 300"], "outcome_constraints": ["haze <= 2"], "cost": "hours", "learn_from": ["older"], "track": ["colour"]}}}');
INSERT INTO "events" VALUES(2,28,1798885769.736,'owner','annotated',NULL,'{"old": {"tags": [], "note": ""}, "new": {"tags": ["kept"], "note": "note"}}');
INSERT INTO "events" VALUES(2,29,1798885769.749,'owner','annotated',1,'{"old": {"tags": []}, "new": {"tags": ["plate 1"]}}');
INSERT INTO "events" VALUES(2,30,1798885769.756,'owner','shared',NULL,'{"old": {"reader": null}, "new": {"reader": "viewer"}}');
INSERT INTO "events" VALUES(2,31,1798918320.744,'owner','annotated',1,'{"old":{"attrs":{}},"new":{"attrs":{"epochs":4611686018427387904,"whole":1.0,"resumed":true,"commit":"9f2c 温","accuracy":0.9}}}');
INSERT INTO "events" VALUES(2,32,1798918320.777,'owner','running',14,'{"new":{"state":"running","metrics":{}}}');
INSERT INTO "events" VALUES(2,33,1798918320.851,'owner','annotated',14,'{"old":{"attrs":{}},"new":{"attrs":{"loss":"nan"}}}');
INSERT INTO "events" VALUES(2,34,1798918320.86,'owner','cancelled',14,'{"old":{"state":"running"},"new":{"state":"cancelled"},"reason":"an outage"}');
CREATE TABLE lessons (
	study INTEGER NOT NULL, 
	results JSON NOT NULL, 
	PRIMARY KEY (study), 
	FOREIGN KEY(study) REFERENCES studies ("key") ON DELETE CASCADE
);
INSERT INTO "lessons" VALUES(2,'[[[{"rate": 0.10000000000000006, "angle": 180.0, "n": 4611686018427387904, "kind": null}, {"loss": 0.10000000000000006}], [{"rate": 0.05114186707993904, "angle": 45.0, "n": 6357516586575905792, "kind": "\u6e29", "size": 32}, {"loss": 0.05114186707993904}], [{"rate": 0.19044433093008278, "angle": 300.0, "n": 3935857746944988160, "kind": "\u6e29", "size": 16}, {"loss": 0.19044433093008278}]]]');
CREATE TABLE receipts (
	request_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	outcome JSON NOT NULL, 
	time DOUBLE NOT NULL, 
	PRIMARY KEY (request_id)
)
 WITHOUT ROWID

;
INSERT INTO "receipts" VALUES('admin/6c51a789b3bc42b49ccba81c71d2c73e','83df7143ff7af2c0c0192b5023416dd7','"2f84ca926066"',1798885768.333);
INSERT INTO "receipts" VALUES('admin/b89edbeb186e4672a5bf8718bdcee6d4','768fdd9b3969912ff2379463067bb341','"030dbfeff6cd"',1798885768.302);
INSERT INTO "receipts" VALUES('owner/008aa9366cf24d4fbb725d54113c0fb8','9a2480dc5ddd0f492196ea3010571cb8','null',1798885769.057);
INSERT INTO "receipts" VALUES('owner/05667919469d4baba2b1caa5b5c9a60a','a679040615d49fe71e39a25e1edcdf5b','null',1798885769.689);
INSERT INTO "receipts" VALUES('owner/1064ef0740734a0b997f9b1b7c092c76','ff8fe8e0a3d2645188c7151988f3fb7e','[2]',1798885769.117);
INSERT INTO "receipts" VALUES('owner/1272524b7fe040d28ddc23885ab5e3b5','67c69bc0501cd43c6977d355b46ee6ef','null',1798885769.123);
INSERT INTO "receipts" VALUES('owner/17a2337f833d4bec9438e2e5412005f5','96f3a7384b54054ee256daaa103eaa9c',12,1798885769.67);
INSERT INTO "receipts" VALUES('owner/1d0dafc1f45f4760b91cc4c8815b6cf2','0528c7d89dc1148c5f8b02454796bea3','"id/6f7c1b4839b44c78bc3acbad992e5bb1"',1798885769.081);
INSERT INTO "receipts" VALUES('owner/1f44280fd8a74fb8b2cb497e3efaf410','53d64c228e6d7ecd69d3050e17091732','[3]',1798885769.134);
INSERT INTO "receipts" VALUES('owner/2134a57e2548429fa0f616888c2dbfd2','492b66ef6eb126b37c299c2ffad88e7f','null',1798918320.744);
INSERT INTO "receipts" VALUES('owner/25283760f6e84a01834fa32ada82d910','54847274025a96720695727ebe50e028','null',1798885769.692);
INSERT INTO "receipts" VALUES('owner/2621bcee3bd342079603ca6bde2806d2','aa840d52acf78e3df17d5b4867843b45',13,1798885769.678);
INSERT INTO "receipts" VALUES('owner/29d7191fbff5420fa48f8c5cabd2cbbd','a279009c136e92a45b96ba3e0627c800',14,1798918320.777);
INSERT INTO "receipts" VALUES('owner/3305fe04a48e4f31b3b430a2f65a79a4','d17dd6f7707c034cc0a6765c3787bf42','null',1798885769.218);
INSERT INTO "receipts" VALUES('owner/43c2ad3e44c4431092fa7976e852a60f','b2d6216aec151c60f740f6e10ba2a8dc','[6]',1798885769.329);
INSERT INTO "receipts" VALUES('owner/47bb61d7ad8c4896bc2f2fa5c1b00fa5','951b3683fc958ba25d21fc7789fcfa0e','null',1798885769.142);
INSERT INTO "receipts" VALUES('owner/520d7087777b49308883eba4d086101d','d5c2b45e335cc47857f45a1bd201fd1b','null',1798885769.506);
INSERT INTO "receipts" VALUES('owner/540a6a71cde84b4983f6e139e80be6e4','f6d91f9c86a2523feb71d1cf97827595','null',1798885769.036);
INSERT INTO "receipts" VALUES('owner/5a70a9fb02584061a10dda1e0ff87f3c','bfdfdc245165c4a1baf53462fa1cd9e9','"6593eca943ec"',1798885769.77);
INSERT INTO "receipts" VALUES('owner/6f56110a475348458384f09ae67357ed','7ffe0305040780f36303903936c23a8f','null',1798918320.86);
INSERT INTO "receipts" VALUES('owner/72a95a53d39543e0bbc7a7ed0e65c51d','d98b184ff1b42b6360c0e0367b6056b1','null',1798885769.712);
INSERT INTO "receipts" VALUES('owner/75021c57c78247aab7784dcb099508f7','902303caa61df93e1d4cbaa305de3c49','null',1798885769.047);
INSERT INTO "receipts" VALUES('owner/774a95eb00b94485898adba932c274c9','1971580623eb788f8784f2bcfaeb12a1','[1, 2, 3]',1798885769.029);
INSERT INTO "receipts" VALUES('owner/7c82d9ae218f4e33abaf0ba17a29f62a','36d13edcb783a948b104671d619d7dd4','null',1798885769.337);
INSERT INTO "receipts" VALUES('owner/855cbd523f604199b97bab3ef43c0f69','ca0aeeec1f2a4224d4d5245f28371ab9','[4]',1798885769.209);
INSERT INTO "receipts" VALUES('owner/92b5043912d84b55ab2e2715dfd2c429','82935520c8286792818fc3542ae8862e','[5]',1798885769.264);
INSERT INTO "receipts" VALUES('owner/9b72be07c3b64774b7ccf57788bfab11','266b9bcd8634831a10e7258aa9c9e88c','null',1798885769.756);
INSERT INTO "receipts" VALUES('owner/9ef63e1b5ea04dd4af728012e52fcdfe','7f5ce930e1e7293a66eb1e2b156cd296','[1]',1798885769.099);
INSERT INTO "receipts" VALUES('owner/a6026326aeee441287311a613dfb360d','e1e0d7292828c50865b2b6517ac087de','"id/716691394b4e4535bd0524cacd291be0"',1798885768.36);
INSERT INTO "receipts" VALUES('owner/a6fd6d6036b141b6b2600c698bf62e23','a7eba30248d22f3a93a050b54cedfbe0','null',1798885769.736);
INSERT INTO "receipts" VALUES('owner/a8b89dcce76e4ccbbde4565344b12972','45c6883e621f5881c467b82110d49a98','null',1798885769.394);
INSERT INTO "receipts" VALUES('owner/b79fd0405c4d410db4d128787201f3bf','957a47897675026a49171f2d646f9ba3','null',1798885769.274);
INSERT INTO "receipts" VALUES('owner/b86b4812f00d4c2fb47b4da3c2f44aa0','564a847c1cab3c44540da2b93fe338d1','[8]',1798885769.442);
INSERT INTO "receipts" VALUES('owner/bbb6a4c889ef4997911e7a7891c71809','c39b472f8e80ed8289a6333da6927025','[7]',1798885769.389);
INSERT INTO "receipts" VALUES('owner/d598b4f53d014405a9daefd543a1c1a7','a36f8ac08f800c2990e564884070573e','null',1798885769.45);
INSERT INTO "receipts" VALUES('owner/dc590a58abc04a718ad5a53d6db11400','4eeb65d74104d8b8837b30336a128a23','null',1798885769.749);
INSERT INTO "receipts" VALUES('owner/df6038d2eb3641299be75ad6748f49cb','46c9fe8776c53e06252521334bba5701','[9]',1798885769.497);
INSERT INTO "receipts" VALUES('owner/e0cc55f25e264eeda21bf2ba661e2a3a','d110dd7a0c0650f929bc8d77f2b966bf','[10]',1798885769.556);
INSERT INTO "receipts" VALUES('owner/f183bae6130547b0881a4e969f45cd79','afc957d3a071f8205bdf26843eaab269','[11]',1798885769.65);
INSERT INTO "receipts" VALUES('owner/f5e95b53c56a40d4a07f533b7951a4c4','efb455920167c7143f3fcb2075870e80','null',1798885769.578);
INSERT INTO "receipts" VALUES('owner/f9fbfe280908467ea4c5b9fdd5ad43d1','6f9a0ee24ba6df8b716cb5c039740880','null',1798885769.106);
CREATE TABLE reports (
	study INTEGER NOT NULL, 
	trial BIGINT NOT NULL, 
	step DOUBLE NOT NULL, 
	value DOUBLE NOT NULL, 
	PRIMARY KEY (study, trial, step), 
	FOREIGN KEY(study) REFERENCES studies ("key") ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "reports" VALUES(2,10,1.0,0.5);
INSERT INTO "reports" VALUES(2,14,1.0,0.5);
CREATE TABLE shares (
	study INTEGER NOT NULL, 
	user TEXT NOT NULL, 
	role TEXT NOT NULL, 
	PRIMARY KEY (study, user), 
	FOREIGN KEY(study) REFERENCES studies ("key") ON DELETE CASCADE
);
INSERT INTO "shares" VALUES(2,'reader','viewer');
CREATE TABLE studies (
	"key" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	name TEXT NOT NULL, 
	tags TEXT NOT NULL, 
	note JSON NOT NULL, 
	definition BLOB NOT NULL, 
	updated DOUBLE NOT NULL, 
	created DOUBLE NOT NULL, 
	revision BIGINT NOT NULL, 
	defined_at BIGINT NOT NULL, 
	trial_count BIGINT NOT NULL, 
	spent BIGINT NOT NULL, 
	optimizer_state JSON NOT NULL, residual_count INTEGER, claim TEXT, claimed_until DOUBLE, 
	UNIQUE (name, owner), 
	UNIQUE (id)
);
INSERT INTO "studies" VALUES(1,'id/716691394b4e4535bd0524cacd291be0','owner','older','','""',X'0A270A0472617465121409FCA9F1D24D62503F11000000000000F03F18013A09099A9999999999B93F0A260A05616E676C65121D090000000000000000110000000000807640210000000000002E4028010A140A016E1A0F080010FEFFFFFFFFFFFFFFFF0120020A190A046B696E642A110A051A03E6B8A90A0210020A0220010A000A210A0473697A6522080A0210200A021040320F0A046B696E6412070A051A03E6B8A912046C6F73732801',1798885769.057,1798885768.36,7,1,3,3,'{"version": 1}',NULL,NULL,NULL);
INSERT INTO "studies" VALUES(2,'id/6f7c1b4839b44c78bc3acbad992e5bb1','owner','full','
kept
','"note"',X'0A270A0472617465121409FCA9F1D24D62503F11000000000000F03F18013A09099A9999999999B93F0A260A05616E676C65121D090000000000000000110000000000807640210000000000002E4028010A140A016E1A0F080010FEFFFFFFFFFFFFFFFF0120020A280A046B696E642A200A051A03E6B8A90A0210020A02200112051A03E6B8A9120210021202200112000A210A0473697A6522080A0210200A021040320F0A046B696E6412070A051A03E6B8A912046C6F737320322802321372617465202A20616E676C65203C3D203330303A0968617A65203C3D20324A05686F7572735A056F6C6465726206636F6C6F7572',1798918320.86,1798885769.081,34,27,14,10,'{}',NULL,NULL,NULL);
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	user TEXT NOT NULL, 
	label TEXT NOT NULL, 
	study INTEGER, 
	role TEXT, 
	created DOUBLE NOT NULL, 
	expires DOUBLE, 
	lineage TEXT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (digest), 
	FOREIGN KEY(study) REFERENCES studies ("key") ON DELETE CASCADE
);
INSERT INTO "tokens" VALUES('030dbfeff6cd','b97196069958005dd4078617448c1533135b78e3983d6627be322700f377e059','owner','',NULL,NULL,1798885768.302,NULL,'
030dbfeff6cd
');
INSERT INTO "tokens" VALUES('2f84ca926066','e15add1a9c75e0edab009b35aaa05dfe4ed82afdb9ec7e91526f19e09604c70f','reader','',NULL,NULL,1798885768.333,NULL,'
2f84ca926066
');
INSERT INTO "tokens" VALUES('6593eca943ec','f7ce6754566638031d45d8a93666262bcba06b8126aa671d86a9a0f0ab287ebc','owner','worker',2,'worker',1798885769.77,NULL,'
030dbfeff6cd

6593eca943ec
');
CREATE TABLE trials (
	study INTEGER NOT NULL, 
	number BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	params JSON NOT NULL, 
	metrics JSON NOT NULL, 
	details JSON NOT NULL, 
	created DOUBLE NOT NULL, 
	ended DOUBLE, 
	"key" TEXT, 
	deadline DOUBLE, 
	tags TEXT NOT NULL, lease DOUBLE, stops_advised INTEGER, 
	PRIMARY KEY (study, number), 
	FOREIGN KEY(study) REFERENCES studies ("key") ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "trials" VALUES(1,1,5,'completed','design','{"rate": 0.10000000000000006, "angle": 180.0, "n": 4611686018427387904, "kind": null}','{"loss": 0.10000000000000006}','{"feasible": true}',1798885769.029,1798885769.036,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(1,2,6,'completed','design','{"rate": 0.05114186707993904, "angle": 45.0, "n": 6357516586575905792, "kind": "\u6e29", "size": 32}','{"loss": 0.05114186707993904}','{"feasible": true}',1798885769.029,1798885769.047,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(1,3,7,'completed','design','{"rate": 0.19044433093008278, "angle": 300.0, "n": 3935857746944988160, "kind": "\u6e29", "size": 16}','{"loss": 0.19044433093008278}','{"feasible": true}',1798885769.029,1798885769.057,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,1,31,'completed','design','{"rate":0.10000000000000006,"angle":180.0,"n":4611686018427387904,"kind":"温","size":16}','{"loss":0.0,"haze":0.0,"hours":1.5}','{"stderr":{"loss":0.1},"gradient":{"rate":1.0},"feasible":true,"attrs":{"epochs":4611686018427387904,"whole":1.0,"resumed":true,"commit":"9f2c 温","accuracy":0.9}}',1798885769.099,1798885769.106,NULL,NULL,'
plate 1
',NULL,NULL);
INSERT INTO "trials" VALUES(2,2,25,'completed','design','{"rate": 0.05, "angle": 45.0, "n": 6357516586575905792, "kind": "\u6e29", "size": 32}','{"loss": 0.3, "haze": 0.3, "hours": 1.5}','{"planned": {"rate": 0.05114186707993904, "angle": 45.0, "n": 6357516586575905792, "kind": "\u6e29", "size": 32}, "reason": "typo", "stderr": {"loss": 0.1}, "feasible": true}',1798885769.117,1798885769.123,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,3,26,'completed','design','{"rate": 0.2267351501893068, "angle": 330.0, "n": 2899519122716668928, "kind": true}','{"loss": 0.8, "haze": 0.8, "hours": 1.5}','{"note": "a\u0000b", "reason": "dirty", "stderr": {"loss": 0.1}, "excluded": true}',1798885769.134,1798885769.142,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,4,9,'completed','model','{"rate": 0.033740750670294965, "angle": 165.0, "n": 5199164543708094464, "kind": "\u6e29", "size": 16}','{"loss": 1.2000000000000002, "haze": 1.2000000000000002, "hours": 1.5}','{"stderr": {"loss": 0.1}, "expected": {"loss": [-0.04994893402980143, -0.3068482409133608, 0.20695037285375797]}, "feasible": true}',1798885769.209,1798885769.218,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,5,11,'completed','model','{"rate": 0.0628585291812796, "angle": 195.0, "n": 3771032568462908416, "kind": "\u6e29", "size": 16}','{"loss": 1.6, "haze": 1.6, "hours": 1.5}','{"stderr": {"loss": 0.1}, "expected": {"loss": [-0.1008394163189418, -0.4426245995579349, 0.5678208437642098]}, "feasible": true}',1798885769.264,1798885769.274,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,6,13,'completed','model','{"rate": 0.09690268258173258, "angle": 180.0, "n": 5099867723397049344, "kind": "\u6e29", "size": 16}','{"loss": 2.0, "haze": 2.0, "hours": 1.5}','{"stderr": {"loss": 0.1}, "expected": {"loss": [0.029145599439415006, -0.38133132860391344, 0.523089076918695]}, "feasible": true}',1798885769.329,1798885769.337,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,7,15,'completed','model','{"rate": 0.006137579302988453, "angle": 45.0, "n": 6514181625296462848, "kind": "\u6e29", "size": 32}','{"loss": 2.4000000000000004, "haze": 2.4000000000000004, "hours": 1.5}','{"stderr": {"loss": 0.1}, "expected": {"loss": [0.4752052319301018, 0.025409366419836137, 2.3163579653740807]}}',1798885769.389,1798885769.394,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,8,17,'failed','model','{"rate": 0.13526064432729212, "angle": 45.0, "n": 6168191578620422144, "kind": "\u6e29", "size": 32}','{}','{"reason": "boiled", "expected": {"loss": [0.25112378654006845, -0.04117012997042781, 0.8113842320998051]}}',1798885769.442,1798885769.45,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,9,19,'cancelled','model','{"rate": 0.08090160420466107, "angle": 165.0, "n": 4292921141094319104, "kind": "\u6e29", "size": 16}','{}','{"expected": {"loss": [-0.21139798727144915, -0.7210845950258798, 0.840723537852693]}}',1798885769.497,1798885769.506,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,10,21,'stopped','model','{"rate": 0.08676442762153375, "angle": 165.0, "n": 4415456613017161216, "kind": "\u6e29", "size": 16}','{}','{"expected": {"loss": [-0.21282787521087282, -1.0390357037654798, 0.8799277443334794]}}',1798885769.556,1798885769.578,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,11,22,'running','model','{"rate": 0.06958931233998926, "angle": 195.0, "n": 4485720688471503360, "kind": "\u6e29", "size": 16}','{}','{"expected": {"loss": [0.18950310572914894, -0.1424928801791529, 1.028247260387102]}}',1798885769.65,NULL,'job',NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,12,23,'queued','enqueued','{"rate": 0.10000000000000006, "angle": 180.0, "n": 4611686018427387904, "kind": "\u6e29", "size": 16}','{}','{}',1798885769.67,NULL,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,13,24,'completed','added','{"rate": 5.0, "angle": 180.0, "n": 4611686018427387904, "kind": "\u6e29", "size": 16}','{"loss": 1.0, "haze": 1.0, "hours": 1.5, "colour": 3.0}','{"outside": true}',1798885769.678,1798885769.678,NULL,NULL,'',NULL,NULL);
INSERT INTO "trials" VALUES(2,14,34,'cancelled','added','{"rate":0.10000000000000006,"angle":180.0,"n":4611686018427387904,"kind":"温","size":16}','{}','{"reason":"an outage","excluded":true,"attrs":{"loss":"nan"}}',1798918320.777,1798918320.86,NULL,NULL,'',60.0,1);
CREATE TABLE users (
	name TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('owner');
INSERT INTO "users" VALUES('reader');
CREATE INDEX studies_by_owner ON studies (owner);
CREATE INDEX studies_by_updated ON studies (updated);
CREATE INDEX trials_by_revision ON trials (study, revision);
CREATE INDEX trials_by_state ON trials (study, state, number);
CREATE INDEX ix_receipts_time ON receipts (time);
CREATE INDEX ix_shares_user ON shares (user);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('studies',2);
COMMIT;
