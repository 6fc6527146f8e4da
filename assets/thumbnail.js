// A cell of a grid that shows a sample's picture, where the study has one, before its id.
window.dashAgGridComponentFunctions = {
  Thumbnail: ({ value, data, colDef }) => {
    const src = data[`${colDef.field}_picture`];
    return React.createElement("span", { className: "thumbnails" }, src && React.createElement("img", { src, alt: "" }), value);
  },
};
