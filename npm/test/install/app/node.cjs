require("toolshape");
require("./node.js");
